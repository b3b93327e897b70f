# Defines Tacit::tacit, for add_subdirectory. As a project of its own, it installs a package for
# find_package. BUILD_SHARED_LIBS chooses the kind of library.

cmake_minimum_required(VERSION 3.16)

file(STRINGS tacit.h version REGEX "^#define TACIT_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(Tacit VERSION ${version} LANGUAGES C)

# Before 1.0, each minor version has its own ABI.
string(REGEX MATCH "^(0\\.)?[0-9]+" abi "${version}")

add_library(tacit tacit.c)
add_library(Tacit::tacit ALIAS tacit)
target_compile_features(tacit PUBLIC c_std_99)
target_include_directories(tacit PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
set_target_properties(tacit PROPERTIES SOVERSION ${abi} WINDOWS_EXPORT_ALL_SYMBOLS ON)
if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)
  set_target_properties(tacit PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

# A list of build macros, such as TACIT_PREFIX=my_, for the library and its callers.
target_compile_definitions(tacit PUBLIC ${TACIT_DEFINITIONS})

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()

  set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Tacit")
  install(TARGETS tacit EXPORT TacitConfig INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(FILES tacit.h tacit-prefix.h TYPE INCLUDE)
  install(EXPORT TacitConfig NAMESPACE Tacit:: DESTINATION "${package}")
  write_basic_package_version_file(TacitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES "${PROJECT_BINARY_DIR}/TacitConfigVersion.cmake" DESTINATION "${package}")
endif()
