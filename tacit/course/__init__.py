"""The exercises of docs/course/, and the command that checks a student's answer."""
