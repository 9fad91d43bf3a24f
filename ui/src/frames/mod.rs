//! Takes' frames as bitmaps, for every room that shows a moving picture on a canvas.

mod monitor;
mod pack;
mod store;

use std::{cell::Cell, rc::Rc};

use leptos::prelude::request_animation_frame;
pub use monitor::{Feeding, Monitor};
pub use pack::{Moving, PackId};
pub use store::{Bitmap, Lookup, Store};

/// However often the result is called, `work` runs once, just before the display's next frame.
pub fn before_next_paint(work: impl Fn() + Clone + 'static) -> Rc<dyn Fn()> {
    let asked = Rc::new(Cell::new(false));
    Rc::new(move || {
        if !asked.replace(true) {
            let (asked, work) = (asked.clone(), work.clone());
            request_animation_frame(move || {
                asked.set(false);
                work();
            });
        }
    })
}
