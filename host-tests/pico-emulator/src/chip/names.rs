//! The names of registers, for the message that stops a run.

use super::RAM;
use crate::Fault;

/// Each block's address, its name, and the registers from there on that may not be modelled.
const BLOCKS: &[(u32, &str, &str)] = &[
    (0x0000_0000, "ROM", ""),
    (0x1400_0000, "XIP_CTRL", "CTRL FLUSH STAT CTR_HIT CTR_ACC STREAM_ADDR STREAM_CTR STREAM_FIFO"),
    (0x1800_0000, "SSI", ""),
    (0x4000_0000, "SYSINFO", "CHIP_ID PLATFORM"),
    (0x4000_4000, "SYSCFG", "PROC0_NMI_MASK PROC1_NMI_MASK PROC_CONFIG PROC_IN_SYNC_BYPASS"),
    (0x4000_8000, "CLOCKS", ""),
    (0x4000_8080, "CLOCKS", "FC0_REF_KHZ FC0_MIN_KHZ FC0_MAX_KHZ FC0_DELAY FC0_INTERVAL FC0_SRC"),
    (0x4000_c000, "RESETS", ""),
    (0x4001_0000, "PSM", "FRCE_ON FRCE_OFF WDSEL DONE"),
    (0x4001_4000, "IO_BANK0", ""),
    (0x4001_8000, "IO_QSPI", ""),
    (0x4001_c000, "PADS_BANK0", ""),
    (0x4002_0000, "PADS_QSPI", ""),
    (0x4002_4000, "XOSC", "CTRL STATUS DORMANT STARTUP - - - COUNT"),
    (0x4002_8000, "PLL_SYS", ""),
    (0x4002_c000, "PLL_USB", ""),
    (0x4003_0000, "BUSCTRL", "BUS_PRIORITY BUS_PRIORITY_ACK PERFCTR0 PERFSEL0"),
    (0x4003_4000, "UART0", UART),
    (0x4003_8000, "UART1", UART),
    (0x4003_c000, "SPI0", SPI),
    (0x4004_0000, "SPI1", SPI),
    (0x4004_4000, "I2C0", ""),
    (0x4004_8000, "I2C1", ""),
    (0x4004_c000, "ADC", "CS RESULT FCS FIFO DIV INTR INTE INTF INTS"),
    (0x4005_0000, "PWM", "CH0_CSR CH0_DIV CH0_CTR CH0_CC CH0_TOP"),
    (0x4005_00a0, "PWM", "EN INTR INTE INTF INTS"),
    (0x4005_4000, "TIMER", "TIMEHW TIMELW TIMEHR TIMELR - - - - - - - DBGPAUSE PAUSE - - INTF"),
    (0x4005_8000, "WATCHDOG", ""),
    (0x4005_c000, "RTC", "CLKDIV_M1 SETUP_0 SETUP_1 CTRL IRQ_SETUP_0 IRQ_SETUP_1 RTC_1 RTC_0"),
    (0x4006_0000, "ROSC", "CTRL FREQA FREQB DORMANT DIV PHASE STATUS RANDOMBIT COUNT"),
    (0x4006_4000, "VREG_AND_CHIP_RESET", "VREG BOD CHIP_RESET"),
    (0x5000_0000, "DMA", ""),
    (0x5000_0420, "DMA", "TIMER0 TIMER1 TIMER2 TIMER3 MULTI_CHAN_TRIGGER SNIFF_CTRL SNIFF_DATA"),
    (0x5010_0000, "USBCTRL_DPRAM", ""),
    (0x5011_0000, "USBCTRL_REGS", ""),
    (0x5020_0000, "PIO0", PIO),
    (0x5030_0000, "PIO1", PIO),
    (0xd000_0000, "SIO", "CPUID GPIO_IN GPIO_HI_IN"),
    (0xd000_0050, "SIO", "FIFO_ST FIFO_WR FIFO_RD"),
    (0xd000_0080, "SIO.INTERP0", INTERPOLATOR),
    (0xd000_00c0, "SIO.INTERP1", INTERPOLATOR),
    (0xe000_e010, "SYST", "CSR RVR CVR CALIB"),
    (0xe000_ed00, "SCB", "CPUID ICSR VTOR AIRCR SCR CCR - SHPR2 SHPR3 SHCSR"),
    (0xe000_ed90, "MPU", "TYPE CTRL RNR RBAR RASR"),
];
const UART: &str = "DR RSR - - - - FR - ILPR IBRD FBRD LCR_H CR IFLS IMSC RIS MIS ICR DMACR";
const SPI: &str = "CR0 CR1 DR SR CPSR IMSC RIS MIS ICR DMACR";
const PIO: &str = "CTRL FSTAT FDEBUG FLEVEL TXF0 TXF1 TXF2 TXF3 RXF0 RXF1 RXF2 RXF3 IRQ";
const INTERPOLATOR: &str = "ACCUM0 ACCUM1 BASE0 BASE1 BASE2 POP_LANE0 POP_LANE1 POP_FULL \
    PEEK_LANE0 PEEK_LANE1 PEEK_FULL CTRL_LANE0 CTRL_LANE1";

/// Why `access`, which is "reading" or "writing", cannot be done at `address`.
pub(super) fn refusal(access: &str, address: u32) -> Fault {
    let plain = if matches!(address >> 28, 4 | 5) { address & !0x3000 } else { address };
    let block = BLOCKS.iter().rfind(|(start, ..)| plain.wrapping_sub(*start) < 0x4000);
    let Some(&(start, block, registers)) = block else {
        let overflow = (RAM - 0x1_0000..RAM).contains(&address);
        let hint = if overflow { "; the stack has overflowed" } else { "" };
        return Fault(format!("{access} {address:#010x} is not possible{hint}"));
    };
    let name = match registers.split_whitespace().nth((plain - start) as usize / 4) {
        Some(register) if register != "-" => format!("{block}.{register}"),
        _ => format!("{block}+{:#x}", plain & 0x3fff),
    };
    Fault::unmodelled(format_args!("{access} {name} ({address:#010x})"))
}
