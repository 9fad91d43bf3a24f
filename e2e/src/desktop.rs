//! What lies outside the page, reached with xdotool on the harness's own display: the window's frame and its dialogs.

use std::{process::Command, thread, time::Duration};

use crate::{
    Window, eventually,
    process::{Tethered, built, output_of},
};

impl Window {
    #[track_caller]
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        output_of(Command::new("xdotool").env("DISPLAY", &self.screen.display).args(arguments))
    }

    /// The id of a visible native window whose title matches a regular expression.
    fn native_window(&self, title: &str) -> Option<String> {
        let mut search = Command::new("xdotool");
        let found =
            search.env("DISPLAY", &self.screen.display).args(["search", "--onlyvisible", "--name", title]).output();
        String::from_utf8_lossy(&found.expect("xdotool is installed").stdout).lines().next().map(Into::into)
    }

    pub fn main_window(&self) -> String {
        eventually("the main window", || self.native_window("Shotlock$"))
    }

    /// Ends the program as a crash would, `delay` after it is sent `key`.
    pub fn kill_after(self, key: &str, delay: Duration) {
        let process = self.native().xdotool(&["getwindowpid", &self.native().main_window()]);
        self.xdotool(&["key", key]);
        thread::sleep(delay);
        output_of(Command::new("kill").args(["-KILL", process.trim()]));
    }

    /// There is no window manager to hand the focus out.
    pub(crate) fn focus_main_window(&self) {
        self.xdotool(&["windowfocus", &self.main_window()]);
        self.wait_until("document.hasFocus()");
    }

    /// The page's left, top, width and height on the screen. The menu bar lies above it.
    pub fn page_on_screen(&self) -> [u32; 4] {
        let geometry = self.xdotool(&["getwindowgeometry", "--shell", &self.main_window()]);
        let read =
            |name| geometry.lines().find_map(|line| line.strip_prefix(name)?.parse::<u32>().ok()).expect("a geometry");
        let height = self.script("return innerHeight", &[]).as_u64().expect("a height") as u32;
        [read("X="), (read("Y=") + read("HEIGHT=")).saturating_sub(height), read("WIDTH="), height]
    }

    /// Makes the page this size, whatever the menu bar takes.
    pub fn resize(&self, width: u32, height: u32) {
        if let Some(host) = &self.host {
            host.window.resize(width, height);
        }
        let main = self.main_window();
        self.xdotool(&["windowmove", &main, "0", "0"]);
        // The menu bar is measured wrongly while the window is still settling, so it is measured until the size is right.
        eventually("the page's new size", || {
            let [_, menu_bar, ..] = self.page_on_screen();
            self.xdotool(&["windowsize", &main, &width.to_string(), &(height + menu_bar).to_string()]);
            thread::sleep(Duration::from_millis(200));
            let is_right = self.script(&format!("return innerWidth === {width} && innerHeight === {height}"), &[]);
            (is_right == true && self.page_on_screen()[1] == menu_bar).then_some(())
        });
    }

    /// Drags files out of another program's window, and drops them on an element.
    #[track_caller]
    pub fn drop_files(&self, selector: &str, files: &[&str]) {
        let native = self.native();
        let [left, top, ..] = native.page_on_screen();
        let [x, y] = self.point(selector, [0.5; 2]);
        let mut source = Tethered::command();
        source.arg(built("drag-files")).args(files).env("DISPLAY", &native.screen.display);
        let _source =
            Tethered(source.envs([("GDK_BACKEND", "x11"), ("NO_AT_BRIDGE", "1")]).spawn().expect("drag-files starts"));
        let source = eventually("the files to drag", || native.native_window("^Files to drag$"));
        native.xdotool(&["mousemove", "--window", &source, "10", "10", "mousedown", "1"]);
        // A drag learns what lies under it only as it moves.
        let mut nudge = 0;
        eventually("a drop zone under the files", || {
            nudge ^= 1;
            native.xdotool(&["mousemove", &(left + x as u32 + nudge).to_string(), &(top + y as u32).to_string()]);
            self.texts("[data-drop-hint]").pop()
        });
        native.xdotool(&["mouseup", "1"]);
        self.wait_for_none("[data-drop-hint]");
    }

    /// Answers the native file dialog whose title holds `title`, by typing a path into it.
    #[track_caller]
    pub fn choose_file(&self, title: &str, path: &str) {
        let native = self.native();
        let dialog = eventually(&format!("a dialog titled {title:?}"), || native.native_window(title));
        native.xdotool(&["windowfocus", "--sync", &dialog, "key", "ctrl+l", "ctrl+a", "type", path]);
        // GTK ignores Enter until it has looked the path up.
        eventually("the dialog to take the path", || {
            let closed = native.native_window(title).is_none();
            if !closed {
                native.xdotool(&["key", "Return", "sleep", "0.5"]);
            }
            closed.then_some(())
        });
        native.focus_main_window();
    }
}
