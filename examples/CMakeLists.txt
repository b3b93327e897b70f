# Builds the examples on an installed Tacit, or with -DVENDORED=path/to/extraction/c on a copy.

cmake_minimum_required(VERSION 3.16)
project(TacitExamples LANGUAGES C)

if(VENDORED)
  add_subdirectory("${VENDORED}" tacit)
else()
  find_package(Tacit 0.1 REQUIRED)
endif()

foreach(example mlkem tls13 kemtls)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE Tacit::tacit)
endforeach()
