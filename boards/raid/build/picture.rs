//! A picture of colour numbers, and the edits that a drawing can ask for.

use std::f64::consts::TAU;

const OUTLINE: u8 = 1;

#[derive(Clone)]
pub struct Picture {
    width: i32,
    height: i32,
    pixels: Vec<u8>,
}

/// Sixteen bits that look random.
pub fn noise(x: i32, y: i32, seed: i32) -> i32 {
    let mix =
        |state: u32, word: i32| (state ^ word as u32).wrapping_mul(0x9e37_79b1).rotate_left(15);
    (mix(mix(mix(mix(1, seed), x), y), 0) >> 16) as i32
}

impl Picture {
    pub fn new(width: i32, height: i32, colour: impl Fn(i32, i32) -> u8) -> Self {
        let pixels = (0..width * height).map(|index| colour(index % width, index / width));
        Self { width, height, pixels: pixels.collect() }
    }

    /// Frames that stand side by side, with spaces between.
    pub fn parse_frames<'a>(lines: impl Iterator<Item = &'a str>, inks: &str) -> Vec<Self> {
        let rows: Vec<Vec<_>> = lines.map(|line| line.split(' ').collect()).collect();
        let frame = |(index, first): (usize, &&str)| {
            Self::new(first.len() as i32, rows.len() as i32, |x, y| {
                let row = rows[y as usize][index];
                assert_eq!(row.len(), first.len(), "the row `{row}` has another length");
                let ink = inks.find(char::from(row.as_bytes()[x as usize]));
                ink.unwrap_or_else(|| panic!("the row `{row}` has an unknown colour")) as u8
            })
        };
        rows.first().map_or(Vec::new(), |row| row.iter().enumerate().map(frame).collect())
    }

    fn at(&self, x: i32, y: i32) -> u8 {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if inside { self.pixels[(y * self.width + x) as usize] } else { 0 }
    }

    /// The whole of which this is the left half.
    pub fn mirrored(&self) -> Self {
        Self::new(2 * self.width, self.height, |x, y| self.at(x.min(2 * self.width - 1 - x), y))
    }

    pub fn transposed(&self) -> Self {
        Self::new(self.height, self.width, |x, y| self.at(y, x))
    }

    pub fn doubled(&self) -> Self {
        Self::new(2 * self.width, 2 * self.height, |x, y| self.at(x / 2, y / 2))
    }

    pub fn outlined(&self) -> Self {
        Self::new(self.width + 2, self.height + 2, |x, y| {
            let beside = [(0, 1), (2, 1), (1, 0), (1, 2)];
            match self.at(x - 1, y - 1) {
                0 if beside.iter().any(|(left, up)| self.at(x - left, y - up) != 0) => OUTLINE,
                colour => colour,
            }
        })
    }

    pub fn centred(&self, width: i32, height: i32) -> Self {
        assert!(self.width <= width && self.height <= height, "a drawing is too large");
        let (left, top) = ((width - self.width) / 2, (height - self.height) / 2);
        Self::new(width, height, |x, y| self.at(x - left, y - top))
    }

    /// Turned clockwise, in a square of `side`. A pixel takes the colour that covers most of it.
    pub fn turned(&self, sixty_fourths: i32, side: i32) -> Self {
        let (sine, cosine) = (f64::from(sixty_fourths) * TAU / 64.0).sin_cos();
        let half = |length: i32| f64::from(length) / 2.0;
        Self::new(side, side, |x, y| {
            let mut votes = [0; 16];
            for sample in 0..25 {
                let across = f64::from(x) + f64::from(sample % 5) / 5.0 + 0.1 - half(side);
                let down = f64::from(y) + f64::from(sample / 5) / 5.0 + 0.1 - half(side);
                let from_x = across * cosine + down * sine + half(self.width);
                let from_y = down * cosine - across * sine + half(self.height);
                votes[usize::from(self.at(from_x.floor() as i32, from_y.floor() as i32))] += 1;
            }
            let commonest = (1..16).max_by_key(|&colour| votes[usize::from(colour)]);
            commonest.filter(|_| votes[0] < 14).unwrap_or(0)
        })
    }

    /// Two pixels a byte, the left in the high half.
    pub fn packed(&self) -> Vec<u8> {
        self.pixels.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect()
    }
}
