//! The tiles, which are painted at boot.

mod easel;
mod figure;
mod glyphs;
mod palette;
mod props;
mod scenery;

pub use figure::{FEET, FIGURE_TILES, paint_figure};
pub use glyphs::{GLYPH_TILES, Glyph, paint_glyphs};
pub use palette::Palette;
pub use props::{PROP_TILES, Prop, paint_props};
pub use scenery::paint_scenery;
