//! Opens the window on a hidden display and does the steps on the command line, to try a room or picture it.

const USAGE: &str = "Usage: drive PROJECT|- STEP...

Steps: size=1280x720  press='Ctrl+3 P'  type=TEXT  command=TITLE  click=SELECTOR  hover=SELECTOR  wait=SELECTOR
       menu=SELECTOR  choose=TITLE=PATH  drop=FILE,FILE  js='return …'  sleep=MILLISECONDS  xdotool='key F10'  reload  save=FILE.png";

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("{USAGE}\n\nIt needs Linux.");
}

#[cfg(target_os = "linux")]
fn main() {
    use shotlock_e2e::{Fixture, Window};

    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let Some((project, steps)) = arguments.split_first() else { return eprintln!("{USAGE}") };
    let fixture = Fixture::at(project.as_ref());
    let window = if project == "-" { Window::launch(&fixture, None, &[]) } else { fixture.open() };
    for step in steps {
        let number = |text: &str| text.parse::<u32>().unwrap_or_else(|_| panic!("{step}: {text} is not a number"));
        match step.split_once('=').unwrap_or((step, "")) {
            ("size", size) if let Some((width, height)) = size.split_once('x') => {
                window.resize(number(width), number(height))
            }
            ("press", chords) => window.press(chords),
            ("type", text) => window.type_text(text),
            ("command", title) => window.command(title),
            ("click", selector) => window.click(selector),
            ("menu", selector) => window.right_click(selector),
            ("hover", selector) => window.hover(window.point(selector, [0.5; 2])),
            ("wait", selector) => window.wait_for(selector),
            ("choose", answer) if let Some((title, path)) = answer.split_once('=') => window.choose_file(title, path),
            ("drop", files) => window.drop_files("main", &Vec::from_iter(files.split(','))),
            ("js", body) => println!("{}", window.script(body, &[])),
            ("sleep", milliseconds) => {
                std::thread::sleep(std::time::Duration::from_millis(number(milliseconds).into()))
            }
            ("xdotool", words) => print!("{}", window.xdotool(&words.split(' ').collect::<Vec<_>>())),
            ("reload", _) => window.reload(),
            ("save", file) => window.screenshot().save(file).unwrap_or_else(|cause| panic!("{file}: {cause}")),
            _ => panic!("{step} is not a step.\n{USAGE}"),
        }
    }
}
