# Builds libtickstep.a with cargo, and installs it with its header. docs/c.md has the commands.
cmake_minimum_required(VERSION 3.21)
project(tickstep VERSION 0.1.1 LANGUAGES C)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(has_system ON)
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
    set(has_system OFF)
endif()
set(TICKSTEP_RUST_TARGET "" CACHE STRING "Rust's name of the target, such as thumbv6m-none-eabi")
option(TICKSTEP_WIDE_INPUTS "Inputs of over 32 bits a seat" ${has_system})
option(TICKSTEP_EXAMPLES "Build the examples and the tests" ${PROJECT_IS_TOP_LEVEL})
if(CMAKE_CROSSCOMPILING AND NOT TICKSTEP_RUST_TARGET)
    message(FATAL_ERROR "To cross-compile, set TICKSTEP_RUST_TARGET, such as to thumbv6m-none-eabi")
endif()
find_program(TICKSTEP_CARGO cargo REQUIRED)

set(default_directory "${PROJECT_BINARY_DIR}/cargo")
if(DEFINED ENV{CARGO_TARGET_DIR})
    set(default_directory "$ENV{CARGO_TARGET_DIR}")
endif()
set(TICKSTEP_CARGO_DIRECTORY "${default_directory}" CACHE PATH "Where cargo builds")

set(cargo_options --no-default-features --target-dir "${TICKSTEP_CARGO_DIRECTORY}")
if(TICKSTEP_RUST_TARGET)
    list(APPEND cargo_options --target ${TICKSTEP_RUST_TARGET})
endif()
if(TICKSTEP_WIDE_INPUTS)
    list(APPEND cargo_options --features wide-inputs)
endif()
if(has_system)
    list(APPEND cargo_options --features std)
    if(WIN32)
        set(system_libraries ws2_32 userenv ntdll)
    else()
        set(system_libraries pthread ${CMAKE_DL_LIBS} m)
    endif()
else()
    list(APPEND cargo_options --config "profile.release.opt-level='s'")
endif()

set(prefix "${CMAKE_STATIC_LIBRARY_PREFIX}")
set(suffix "${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(library_name "${prefix}tickstep${suffix}")
set(library "${PROJECT_BINARY_DIR}/${library_name}")
add_custom_target(tickstep_library ALL
    COMMAND "${TICKSTEP_CARGO}" rustc --release --package tickstep-c --crate-type staticlib ${cargo_options}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different
        "${TICKSTEP_CARGO_DIRECTORY}/${TICKSTEP_RUST_TARGET}/release/${prefix}tickstep_c${suffix}" "${library}"
    BYPRODUCTS "${library}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

# A game's shared library needs only the header.
add_library(tickstep::header INTERFACE IMPORTED GLOBAL)
target_include_directories(tickstep::header INTERFACE "${PROJECT_SOURCE_DIR}/include")
add_library(tickstep::tickstep STATIC IMPORTED GLOBAL)
set_target_properties(tickstep::tickstep PROPERTIES IMPORTED_LOCATION "${library}")
target_link_libraries(tickstep::tickstep INTERFACE tickstep::header ${system_libraries})
add_dependencies(tickstep::tickstep tickstep_library)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/tickstep")
configure_package_config_file(cmake/tickstep-config.cmake.in tickstep-config.cmake
    INSTALL_DESTINATION "${package_directory}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(tickstep-config-version.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH includes_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
configure_file(cmake/tickstep.pc.in tickstep.pc @ONLY)

install(FILES include/tickstep.h TYPE INCLUDE)
install(FILES "${library}" TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/tickstep.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES "${PROJECT_BINARY_DIR}/tickstep-config.cmake" "${PROJECT_BINARY_DIR}/tickstep-config-version.cmake"
    DESTINATION "${package_directory}")

if(TICKSTEP_EXAMPLES)
    enable_testing()
    add_subdirectory(examples)
    if(has_system)
        add_subdirectory(tests)
    endif()
endif()
