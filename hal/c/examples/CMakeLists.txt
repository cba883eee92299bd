# Builds within the checkout, or anywhere against an installed tickstep.
cmake_minimum_required(VERSION 3.21)
project(tickstep_examples LANGUAGES C)
enable_testing()
if(NOT TARGET tickstep::tickstep)
    find_package(tickstep 0.1 REQUIRED)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

add_library(hall STATIC trails/hall.c)
target_include_directories(hall PUBLIC trails)
target_link_libraries(hall PUBLIC tickstep::tickstep)

add_executable(trails_selftest trails/selftest.c trails/trails.c)
target_link_libraries(trails_selftest PRIVATE hall)
add_test(NAME selftest COMMAND trails_selftest)

if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
    target_sources(trails_selftest PRIVATE cortex-m/start.c)
    target_link_options(trails_selftest PRIVATE -nostdlib -T "${PROJECT_SOURCE_DIR}/cortex-m/link.ld")
    target_link_libraries(trails_selftest PRIVATE gcc)
    return()
endif()
target_sources(trails_selftest PRIVATE trails/console.c)

# For `tickstep sim --game`.
add_library(trails_game MODULE trails/trails.c)
target_link_libraries(trails_game PRIVATE tickstep::header)

add_library(desktop STATIC desktop/desktop.c desktop/network.c desktop/options.c desktop/terminal.c)
target_include_directories(desktop PUBLIC desktop)
target_compile_definitions(desktop PUBLIC _POSIX_C_SOURCE=200809L)
target_link_libraries(desktop PUBLIC tickstep::tickstep)

add_executable(trails trails/main.c trails/trails.c)
target_link_libraries(trails PRIVATE desktop)
add_test(NAME two_desktops COMMAND "${PROJECT_SOURCE_DIR}/desktop/pair.sh" 0 240 $<TARGET_FILE:trails>)

find_path(LIBRETRO_INCLUDE_DIRECTORY libretro.h PATH_SUFFIXES libretro-common)
if(NOT LIBRETRO_INCLUDE_DIRECTORY)
    message(STATUS "The libretro example is left out: it needs libretro.h, as from Debian's retroarch-dev")
    return()
endif()
add_library(libretro_game MODULE libretro/core.c libretro/library.c)
add_executable(libretro_netplay libretro/core.c libretro/main.c)
target_link_libraries(libretro_game PRIVATE tickstep::header ${CMAKE_DL_LIBS})
target_link_libraries(libretro_netplay PRIVATE desktop ${CMAKE_DL_LIBS})
foreach(target libretro_game libretro_netplay)
    target_include_directories(${target} SYSTEM PRIVATE "${LIBRETRO_INCLUDE_DIRECTORY}")
endforeach()
