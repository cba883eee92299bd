//! Packs `map.txt` and the drawings in `art/` into the built-in assets, and numbers the pictures.
//!
//! A file of `art/` is a sheet. Its first line gives the width and height of a picture. A drawing
//! follows a line `= NAME EDIT...`, a letter for each pixel, and spaces between its frames.

mod fire;
mod picture;
mod terrain;

use picture::Picture;
use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

/// The letters of a sprite's sixteen colours, in the order of `src/paint/palettes.rs`.
const INKS: &str = ".kdmlwrRoypcg123";

/// A name, and its frames.
type Drawing = (String, Vec<Picture>);

#[derive(Default)]
struct Packer {
    pixels: Vec<u8>,
    code: String,
    /// As they were drawn, for the edit `copy`.
    drawings: HashMap<String, Vec<Picture>>,
}

impl Packer {
    fn sheet(&mut self, name: &str, (width, height): (i32, i32), groups: Vec<Drawing>) {
        let (start, mut index) = (self.pixels.len(), 0);
        for (name, pictures) in groups {
            writeln!(self.code, "pub const {name}: u16 = {index};").unwrap();
            index += pictures.len();
            self.pixels.extend(pictures.iter().flat_map(|it| it.centred(width, height).packed()));
        }
        let (end, size) = (self.pixels.len(), format!("Size::new({width}, {height})"));
        let strip = format!("Strip {{ start: {start}, end: {end}, size: {size} }}");
        writeln!(self.code, "pub const {name}: Strip = {strip};").unwrap();
    }

    /// The size of a file's pictures, and its drawings by name.
    fn read(&mut self, name: &str, inks: &str) -> ((i32, i32), Vec<Drawing>) {
        let text = fs::read_to_string(format!("art/{name}.txt")).unwrap();
        let mut parts = text.split("\n= ");
        let size: Vec<_> = parts.next().unwrap().split_whitespace().map(number).collect();
        let drawings = parts.map(|part| {
            let mut lines = part.lines().filter(|line| !line.is_empty());
            let mut words = lines.next().unwrap().split(' ');
            let name = words.next().unwrap().to_owned();
            let drawn = Picture::parse_frames(lines, inks);
            self.drawings.insert(name.clone(), drawn.clone());
            (name, words.fold(drawn, |pictures, word| self.edit(pictures, word, size[0])))
        });
        ((size[0], size[1]), drawings.collect())
    }

    fn edit(&self, pictures: Vec<Picture>, word: &str, side: i32) -> Vec<Picture> {
        let each = |edit: fn(&Picture) -> Picture| pictures.iter().map(edit).collect();
        match word.split(':').collect::<Vec<_>>()[..] {
            ["mirror"] => each(Picture::mirrored),
            ["quarter"] => each(|it| it.mirrored().transposed().mirrored().transposed()),
            ["double"] => each(Picture::doubled),
            ["outline"] => each(Picture::outlined),
            ["copy", name] => self.drawings[name].clone(),
            // So many pictures, each so many 64ths of a turn on from the one before, in a square.
            ["turns", count, step, side] => (0..number(count))
                .map(|n| pictures[0].turned(n * number(step), number(side)))
                .collect(),
            ["fire", frames] => fire::explosion(side, number(frames)),
            _ => panic!("unknown edit `{word}`"),
        }
    }
}

fn number(word: &str) -> i32 {
    word.parse().unwrap_or_else(|_| panic!("`{word}` is no number"))
}

fn main() {
    println!("cargo::rerun-if-changed=art\ncargo::rerun-if-changed=map.txt");
    let mut packer = Packer::default();
    let (size, mut tiles) = packer.read("ground", terrain::INKS);
    tiles.insert(0, ("SHORES".into(), terrain::shores()));
    tiles.push(("PLAINS".into(), terrain::plains()));
    packer.sheet("GROUND", size, tiles);
    for name in ["small", "medium", "ship", "large", "fortress"] {
        let (size, drawings) = packer.read(name, INKS);
        packer.sheet(&name.to_uppercase(), size, drawings);
    }
    writeln!(packer.code, "pub const BYTES: usize = {};", packer.pixels.len()).unwrap();

    let map = fs::read_to_string("map.txt").unwrap();
    let out = env::var_os("OUT_DIR").unwrap();
    fs::write(Path::new(&out).join("raid.assets"), [map.as_bytes(), &packer.pixels].concat())
        .unwrap();
    fs::write(Path::new(&out).join("art.rs"), packer.code).unwrap();
}
