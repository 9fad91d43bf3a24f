//! Stands in for a file manager: a small window from which the files on its command line can be dragged.

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use gtk::{gdk, glib, prelude::*};

    gtk::init()?;
    let uris =
        std::env::args_os().skip(1).map(|file| glib::filename_to_uri(file, None)).collect::<Result<Vec<_>, _>>()?;
    let handle = gtk::EventBox::new();
    handle.drag_source_set(gdk::ModifierType::BUTTON1_MASK, &[], gdk::DragAction::COPY);
    handle.drag_source_add_uri_targets();
    handle.connect_drag_data_get(move |_, _, selection, _, _| {
        selection.set_uris(&uris.iter().map(|uri| uri.as_str()).collect::<Vec<_>>());
    });
    let window =
        gtk::Window::builder().title("Files to drag").default_width(20).default_height(20).child(&handle).build();
    window.show_all();
    gtk::main();
    Ok(())
}
