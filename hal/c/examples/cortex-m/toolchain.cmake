# A Cortex-M0 with no C library. For another, change the processor and Rust's target together.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m0 -mthumb -ffreestanding -Os")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--gc-sections -Wl,-z,noexecstack")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(TICKSTEP_RUST_TARGET thumbv6m-none-eabi CACHE STRING "")

# QEMU's micro:bit, with as much RAM as an RP2040.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-arm -machine microbit -global nrf51-soc.sram-size=262144
    -display none -serial none -monitor none -chardev stdio,id=console
    -semihosting-config enable=on,chardev=console -kernel)
