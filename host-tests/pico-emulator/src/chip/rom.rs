//! A stand-in for the boot ROM. Each function is a lone `bx lr`, and its work is done here.

use super::Bus;
use super::flash::{FLASH, LINE_SHIFT};
use crate::Fault;
use crate::time::Cycles;

pub(super) const ROM_BYTES: u32 = 0x4000;

/// Where a hard fault goes. The processor is stopped before it runs anything there.
const FAULT_HANDLER: u16 = 0x81;
const FUNCTION_TABLE: u16 = 0xc0;
const DATA_TABLE: u16 = 0xc2;
/// Each has a line to itself, so that the bus notices the fetch.
const FUNCTIONS: u32 = 0x100;
const BX_LR: u16 = 0x4770;
/// The lookup itself, and then the codes that it finds.
const CODES: [&[u8; 2]; 11] =
    [b"\0\0", b"IF", b"EX", b"FC", b"CX", b"RE", b"RP", b"MC", b"C4", b"MS", b"S4"];
/// An assumption, like the times of copying and filling below.
const LOOKUP_TIME: Cycles = 100;

fn entry(index: usize) -> u32 {
    FUNCTIONS + ((index as u32) << LINE_SHIFT) + 1
}

pub(super) fn halfword(address: u32) -> Option<u16> {
    match address {
        // The vectors of the hard fault and of SVC.
        0x0c | 0x2c => Some(FAULT_HANDLER),
        0x0e | 0x2e => Some(0),
        // The magic number, and version 3.
        0x10 => Some(u16::from_le_bytes(*b"Mu")),
        0x12 => Some(0x0301),
        0x14 => Some(FUNCTION_TABLE),
        0x16 => Some(DATA_TABLE),
        0x18 => Some(entry(0) as u16),
        _ => (0..CODES.len()).any(|index| entry(index) == address + 1).then_some(BX_LR),
    }
}

fn code(address: u32) -> &'static [u8; 2] {
    let index = (address.wrapping_sub(FUNCTIONS) >> LINE_SHIFT) as usize;
    CODES.get(index).copied().unwrap_or(b"??")
}

pub(super) fn is_erase(address: u32) -> bool {
    code(address) == b"RE"
}

/// Does the work of the function at `address`. Returns its result and how long it takes.
pub(super) fn call(
    bus: &mut Bus,
    address: u32,
    arguments: [u32; 3],
) -> Result<(u32, Cycles), Fault> {
    let [first, second, third] = arguments;
    let outside = || Fault("a function of the boot ROM was given memory that is not there".into());
    let time = match code(address) {
        b"\0\0" => return look_up(first, second).map(|entry| (entry, LOOKUP_TIME)),
        b"IF" => 0,
        code @ (b"EX" | b"CX") => {
            bus.flash.set_mapped(code == b"CX");
            0
        }
        b"FC" => {
            bus.flash.flush_cache();
            1024
        }
        b"RE" => bus.flash.erase(first, second)?,
        b"RP" => {
            let bytes = bus.ram.bytes(second, third as usize).ok_or_else(outside)?;
            bus.flash.program(first, bytes)?
        }
        b"MC" | b"C4" => {
            let bytes = source(bus, second, third).ok_or_else(outside)?;
            bus.ram.bytes_mut(first, bytes.len()).ok_or_else(outside)?.copy_from_slice(&bytes);
            Cycles::from(third) * 13 / 16
        }
        b"MS" | b"S4" => {
            bus.ram.bytes_mut(first, third as usize).ok_or_else(outside)?.fill(second as u8);
            Cycles::from(third) / 2
        }
        _ => return Err(Fault::unmodelled(format_args!("the boot ROM's code at {address:#x}"))),
    };
    Ok((first, time))
}

fn look_up(table: u32, code: u32) -> Result<u32, Fault> {
    let code = (code as u16).to_le_bytes();
    let index = CODES.iter().position(|it| **it == code).filter(|_| table == FUNCTION_TABLE.into());
    index.map(entry).ok_or_else(|| {
        Fault::unmodelled(format_args!("the boot ROM's entry \"{}\"", code.escape_ascii()))
    })
}

/// Reads as the processor would, with the waits for the flash.
fn source(bus: &mut Bus, start: u32, length: u32) -> Option<Vec<u8>> {
    if let Some(bytes) = bus.ram.bytes(start, length as usize) {
        return Some(bytes.to_vec());
    }
    let offset = start.checked_sub(FLASH)? as usize;
    let bytes = bus.flash.bytes().get(offset..)?.get(..length as usize)?.to_vec();
    (start..start + length).for_each(|address| bus.await_flash(address));
    Some(bytes)
}
