//! The one table of actions and their keys. Key handling, the palette, the menus and the manual all read it.

mod search;

use std::collections::BTreeMap;

use shotlock_macros::named;

pub use self::search::find_actions;

#[named("a room")]
#[derive(Default)]
pub enum Room {
    #[default]
    Board,
    Look,
    Review,
    Check,
    Cut,
}

impl Room {
    pub fn title(self) -> &'static str {
        match self {
            Self::Board => "Board",
            Self::Look => "Look",
            Self::Review => "Review",
            Self::Check => "Check",
            Self::Cut => "Cut",
        }
    }

    /// The action that opens this room.
    pub fn action(self) -> Action {
        match self {
            Self::Board => Action::GoBoard,
            Self::Look => Action::GoLook,
            Self::Review => Action::GoReview,
            Self::Check => Action::GoCheck,
            Self::Cut => Action::GoCut,
        }
    }
}

/// A heading in the list of keys. The first four are also the native menus.
#[named("a group of actions")]
pub enum Group {
    #[name = "File"]
    File,
    #[name = "Edit"]
    Edit,
    #[name = "View"]
    View,
    #[name = "Film"]
    Film,
    #[name = "Moving about"]
    Moving,
    #[name = "Board"]
    Board,
    #[name = "Look"]
    Look,
    #[name = "Playing"]
    Playing,
    #[name = "Review"]
    Review,
    #[name = "Check"]
    Check,
    #[name = "Cut"]
    Cut,
}

impl Group {
    pub const MENUS: [Self; 4] = [Self::File, Self::Edit, Self::View, Self::Film];

    pub fn actions(self) -> impl Iterator<Item = Action> {
        Action::ALL.iter().copied().filter(move |action| action.group() == self)
    }

    /// Whether one room can answer actions of both groups, in which case those actions cannot share a key.
    fn meets(self, other: Self) -> bool {
        let own_room = |group| matches!(group, Self::Board | Self::Look | Self::Review | Self::Check | Self::Cut);
        self == other || !(own_room(self) && own_room(other))
    }
}

macro_rules! actions {
    ($($group:ident { $($action:ident $name:literal $title:literal [$($keys:literal),*] $(in $room:ident)?;)+ })+) => {
        #[named("an action")]
        pub enum Action {
            $($(#[name = $name] $action),+),+
        }

        impl Action {
            pub fn title(self) -> &'static str {
                match self { $($(Self::$action => $title),+),+ }
            }

            pub fn group(self) -> Group {
                match self { $($(Self::$action => Group::$group),+),+ }
            }

            pub fn default_keys(self) -> &'static [&'static str] {
                match self { $($(Self::$action => &[$($keys),*]),+),+ }
            }

            /// The room that opens to answer this action when it is asked for in another room.
            pub fn room(self) -> Option<Room> {
                match self { $($(Self::$action => [$(Room::$room)?].into_iter().next()),+),+ }
            }
        }
    };
}

actions! {
    File {
        NewProject "new-project" "New project…" ["Ctrl+N"];
        StartFromIdea "start-from-idea" "Start from an idea…" [];
        OpenProject "open-project" "Open a project…" ["Ctrl+O"];
        CloseProject "close-project" "Close the project" ["Ctrl+W"];
        ImportShots "import-shots" "Import a shot list…" ["Ctrl+I"] in Board;
        DraftShots "draft-shots" "Draft shots from a brief…" [];
        ExportShots "export-shots" "Export the shot list…" [] in Board;
        AddTakes "add-takes" "Add footage to this shot…" ["Ctrl+Shift+I"];
        AddToBin "add-to-bin" "Add footage to the bin…" [] in Board;
        MatchBin "match-bin" "Match the bin to the shots" [] in Board;
        Explain "explain" "Explain a training run…" ["Ctrl+Shift+E"];
        Export "export" "Export the film…" ["Ctrl+E"] in Cut;
        ImportNotes "import-notes" "Import a client's notes…" [];
        Pack "pack" "Pack the project into one file…" [];
        Unpack "unpack" "Open a packed project…" [];
        Verify "verify" "Verify the project's files" [];
        Backups "backups" "Backups…" [];
        Clean "clean" "Free disk space…" [];
        Settings "settings" "Settings…" ["Ctrl+,"];
        Diagnostics "diagnostics" "Copy diagnostics…" [];
        Quit "quit" "Quit" ["Ctrl+Q"];
    }
    Edit {
        Undo "undo" "Undo" ["Ctrl+Z"];
        Redo "redo" "Redo" ["Ctrl+Shift+Z", "Ctrl+Y"];
        UndoAgent "undo-agent" "Undo the agent's last edit" [];
        EditProject "edit-project" "Title, budget and notes…" [];
        NameVersion "name-version" "Name this version…" ["Ctrl+S"];
    }
    View {
        GoBoard "go-board" "Go to Board" ["Ctrl+1"];
        GoLook "go-look" "Go to Look" ["Ctrl+2"];
        GoReview "go-review" "Go to Review" ["Ctrl+3"];
        GoCheck "go-check" "Go to Check" ["Ctrl+4"];
        GoCut "go-cut" "Go to Cut" ["Ctrl+5"];
        Queue "queue" "Show or hide the queue" ["Q"];
        History "history" "Show or hide the history" ["H"];
        Palette "palette" "Command palette" ["Ctrl+K"];
        Keys "keys" "List the keys" ["?"];
    }
    Film {
        NextStep "next-step" "Do the next step" ["Ctrl+."];
        NewShot "new-shot" "Write a shot" ["N"] in Board;
        AddReferences "add-references" "Add references…" [] in Look;
        NewSheet "new-sheet" "Add a cast sheet…" [] in Look;
        PlayStory "play-story" "Play the story…" [];
        Lock "lock" "Lock…" ["Ctrl+L"] in Look;
        Direct "direct" "Make the film with the director…" ["Ctrl+Shift+D"];
        DirectorReport "director-report" "The director's report…" [];
        PaintLook "paint-look" "Paint references…" [] in Look;
        Generate "generate" "Generate missing and stale takes" ["Ctrl+G"];
        GenerateWith "generate-with" "Generate this shot with…" ["Ctrl+Shift+G"];
        Keyframes "keyframes" "Paint keyframes…" ["Ctrl+Shift+K"];
        Generators "generators" "Generators…" [];
        RerunFlagged "rerun-flagged" "Re-run all flagged shots" ["Shift+R"];
        RunQc "run-qc" "Run QC" ["Ctrl+Shift+C"] in Check;
        SuggestPicks "suggest-picks" "Suggest picks…" ["Ctrl+Shift+P"];
        AgentPicks "agent-picks" "Review the agent's picks…" [];
        RerunUntilPass "rerun-until-pass" "Re-run flagged shots until they pass" [];
        Models "models" "Models, the cold viewer and the judge…" [];
    }
    Moving {
        Up "up" "Previous shot or row" ["Up"];
        Down "down" "Next shot or row" ["Down"];
        Left "left" "Previous frame or card" ["Left"];
        Right "right" "Next frame or card" ["Right"];
        First "first" "First frame or card" ["Home"];
        Last "last" "Last frame or card" ["End"];
        Open "open" "Open or edit" ["Enter"];
        Back "back" "Close or deselect" ["Escape"];
        Rerun "rerun" "Re-run this shot" ["R"];
        Flag "flag" "Flag with a note" ["F"];
        Unflag "unflag" "Remove the flag" ["Shift+F"];
    }
    Board {
        Search "search" "Search the shots" ["/"];
        SwitchView "switch-view" "Cards, table or story" ["V"];
        NextFilter "next-filter" "Filter by the next status" ["T"];
        Details "details" "Go to the details" ["D"];
        ToggleDetails "toggle-details" "Show or hide the details" ["Shift+D"];
        ToggleSelected "toggle-selected" "Select or deselect this shot" ["X"];
        SelectAll "select-all" "Select all shots" ["Ctrl+A"];
        SelectEarlier "select-earlier" "Select the shot before too" ["Shift+Left", "Shift+Up"];
        SelectLater "select-later" "Select the shot after too" ["Shift+Right", "Shift+Down"];
        MoveEarlier "move-earlier" "Move earlier" ["Alt+Left", "Alt+Up"];
        MoveLater "move-later" "Move later" ["Alt+Right", "Alt+Down"];
        EditShot "edit-shot" "Edit in place" ["E", "F2"];
        GenerateShots "generate-shots" "Generate takes of these shots" ["G"];
        RemoveShots "remove-shots" "Remove" ["Delete", "Backspace"];
        SetScene "set-scene" "Group in a scene…" ["S"];
        SetPlate "set-plate" "Choose a plate…" ["P"];
        EstimateDepth "estimate-depth" "Estimate the plate's depth" [];
        Drive "drive" "Drive the camera…" ["W"];
        ShowStory "show-story" "State and choices" ["C"];
        ShowPrompt "show-prompt" "Show the prompt" ["Shift+P"];
        SetTarget "set-target" "Set the target length" [];
    }
    Look {
        LookView "look-view" "Look, cast or prompts" ["V"];
        WriteStyle "write-style" "Write style descriptors" ["S"];
        WriteAvoid "write-avoid" "Write what to avoid" ["A"];
        RemoveStill "remove-still" "Remove the still" ["Delete", "Backspace"];
    }
    Playing {
        Play "play" "Play or pause" ["Space"];
        ShuttleBack "shuttle-back" "Shuttle backward" ["J"];
        Stop "stop" "Stop" ["K"];
        ShuttleForward "shuttle-forward" "Shuttle forward" ["L"];
        JumpBack "jump-back" "Back one second" ["PageUp"];
        JumpForward "jump-forward" "Forward one second" ["PageDown"];
        Loop "loop" "Loop" ["Shift+L"];
        Slower "slower" "Slower" ["["];
        Faster "faster" "Faster" ["]"];
        Mute "mute" "Mute" ["M"];
    }
    Review {
        Focus1 "focus-1" "Focus take 1" ["1"];
        Focus2 "focus-2" "Focus take 2" ["2"];
        Focus3 "focus-3" "Focus take 3" ["3"];
        Focus4 "focus-4" "Focus take 4" ["4"];
        Focus5 "focus-5" "Focus take 5" ["5"];
        Focus6 "focus-6" "Focus take 6" ["6"];
        Focus7 "focus-7" "Focus take 7" ["7"];
        Focus8 "focus-8" "Focus take 8" ["8"];
        Focus9 "focus-9" "Focus take 9" ["9"];
        PreviousTake "previous-take" "Focus the take before" [","];
        NextTake "next-take" "Focus the take after" ["."];
        Pick "pick" "Pick" ["P"];
        Reject "reject" "Reject" ["X"];
        ClearVerdict "clear-verdict" "Clear the verdict" ["U"];
        MarkSuccess "mark-success" "The rollout succeeded" ["Y"];
        MarkFailure "mark-failure" "The rollout failed…" ["Shift+Y"];
        MoreLike "more-like" "More like this take" ["Shift+M"];
        SendTake "send-take" "Upscale or restyle this take…" ["Shift+U"];
        SwitchRole "switch-role" "Keyframes or clips" ["V"];
        NextVariant "next-variant" "The next variant" ["Shift+V"];
        NextUndecided "next-undecided" "Next undecided shot" ["Shift+Down"];
        AutoAdvance "auto-advance" "Advance after a pick" [];
        TrimIn "trim-in" "Trim the start" ["I"];
        TrimOut "trim-out" "Trim the end" ["O"];
        Layout "layout" "Takes side by side: 1, 2, 4 or 9" ["G"];
        Solo "solo" "The focused take alone" ["S"];
        Wipe "wipe" "Wipe" ["W"];
        WipeLeft "wipe-left" "Move the wipe left" ["Shift+Left"];
        WipeRight "wipe-right" "Move the wipe right" ["Shift+Right"];
        Flip "flip" "A/B flip" ["A"];
        Difference "difference" "Difference" ["D"];
        Alongside "alongside" "A reference or the neighbouring shots alongside" ["B"];
        ZoomIn "zoom-in" "Zoom in" ["+", "="];
        ZoomOut "zoom-out" "Zoom out" ["-"];
        ZoomFit "zoom-fit" "Zoom to fit" ["0"];
        PanLeft "pan-left" "Pan left" ["Alt+Left"];
        PanRight "pan-right" "Pan right" ["Alt+Right"];
        PanUp "pan-up" "Pan up" ["Alt+Up"];
        PanDown "pan-down" "Pan down" ["Alt+Down"];
        Note "note" "Note on this frame" ["C"];
        ShowCrop "show-crop" "Show the upright crop" ["Shift+G"];
        Watch "watch" "Ask the cold viewer about these takes" [];
        NextMark "next-mark" "Go to the next note or finding" ["T"];
        Notes "notes" "Show or hide the notes and findings" ["Shift+C"];
        Recipe "recipe" "Show or hide the recipe" ["E"];
        UseAsReference "use-as-reference" "Use this frame as a reference" [];
        UseAsPlate "use-as-plate" "Use this frame as the plate" [];
    }
    Check {
        Remedy "remedy" "Apply the remedy" ["A"];
        Waive "waive" "Waive the finding…" ["W"];
        Unwaive "unwaive" "Withdraw the waiver" ["Shift+W"];
        WholeFilm "whole-film" "Show the film as a whole, or shot by shot" ["O"];
        FlagFailing "flag-failing" "Flag every failing shot" [];
        Report "report" "Save the QC report…" [];
    }
    Cut {
        NewCut "new-cut" "Make another cut…" [] in Cut;
        CutIn "cut-in" "Set the in point" ["I"];
        CutOut "cut-out" "Set the out point" ["O"];
        ItemEarlier "item-earlier" "Move the item earlier" ["Alt+Left"];
        ItemLater "item-later" "Move the item later" ["Alt+Right"];
        NextTransition "next-transition" "Change the transition" ["D"];
        RemovePart "remove-part" "Remove from the cut" ["Delete", "Backspace"];
        NextPart "next-part" "Select the next title, caption or sound" ["."];
        AddTitle "add-title" "Add a title" ["T"];
        AddLowerThird "add-lower-third" "Add a lower third" ["Shift+T"];
        AddCard "add-card" "Add a title card" [];
        AddEndCard "add-end-card" "Add an end card" [];
        AddLogo "add-logo" "Add a logo…" [];
        AddCaption "add-caption" "Add a caption" ["C"];
        ImportCaptions "import-captions" "Import captions…" [] in Cut;
        CaptionSpeech "caption-speech" "Make captions from the speech" [];
        AddMusic "add-music" "Add music…" [] in Cut;
        AddEffect "add-effect" "Add a sound effect…" [] in Cut;
        MakeSound "make-sound" "Generate music or a sound effect…" [] in Cut;
        Split "split" "Split at the playhead" ["X"];
        Freeze "freeze" "Freeze frame" ["Shift+H"];
        DrawBox "draw-box" "Draw a box" ["Shift+B"];
        DrawArrow "draw-arrow" "Draw an arrow" ["A"];
        DrawLabel "draw-label" "Place a label" ["Shift+A"];
        DrawZoom "draw-zoom" "Zoom in on a part" ["Z"];
        AddSignal "add-signal" "Plot a signal…" [];
        AddSlide "add-slide" "Add a slide: a figure, an equation, a table or a grid…" [] in Cut;
        EditSlide "edit-slide" "Change the slide…" [];
        SaveSvg "save-svg" "Save the slide as SVG…" [];
        Record "record" "Record your voice…" [] in Cut;
        AddCover "add-cover" "Cover with another shot…" ["V"];
        AddGap "add-gap" "Add a gap of black" [];
        AddMarker "add-marker" "Add a marker" ["Shift+M"];
        SelectItems "select-items" "Select all items" ["Ctrl+A"];
        Reverse "reverse" "Reverse the item" [];
        MatchClips "match-clips" "Match the colour of the selection…" [];
        MatchFilm "match-film" "Match the film…" [] in Cut;
        ResetGrade "reset-grade" "Reset the grade" [];
        BeforeAfter "before-after" "Before and after the grade" ["W"];
        FollowBoard "follow-board" "Follow the Board again" [] in Cut;
        SnapToBeats "snap-to-beats" "Move the cuts on to the beats" ["B"];
        Snapping "snapping" "Snap while dragging" ["S"];
        SafeAreas "safe-areas" "Show the safe area" ["G"];
    }
}

impl Action {
    pub const FOCUS_TAKE: [Self; 9] = [
        Self::Focus1,
        Self::Focus2,
        Self::Focus3,
        Self::Focus4,
        Self::Focus5,
        Self::Focus6,
        Self::Focus7,
        Self::Focus8,
        Self::Focus9,
    ];

    /// Whether holding the key repeats the action. A held `P` must not pick through the whole film.
    pub fn repeats(self) -> bool {
        use Action::*;
        let steps = [Up, Down, Left, Right, JumpBack, JumpForward, ZoomIn, ZoomOut, SelectEarlier, SelectLater];
        steps.contains(&self) || [WipeLeft, WipeRight, PanLeft, PanRight, PanUp, PanDown].contains(&self)
    }

    /// Whether `chord` may trigger this action inside a text field, which it may if it types and edits no text there.
    pub fn works_in_text(self, chord: &str) -> bool {
        let edits_text = ["A", "C", "V", "X", "Y", "Z", "Left", "Right", "Home", "End", "Backspace", "Delete"];
        let is_free =
            chord.strip_prefix("Ctrl+").is_some_and(|rest| !edits_text.contains(&rest) && !rest.contains("Alt+"));
        is_free && Group::MENUS.contains(&self.group()) && !matches!(self, Self::Undo | Self::Redo)
    }
}

/// The key bindings in force. The map holds the actions that a person has rebound, by name. The rest keep their
/// defaults.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Keymap(pub BTreeMap<String, Vec<String>>);

impl Keymap {
    /// The chords bound to `action`, such as `Ctrl+Shift+Z`. `Ctrl` is Cmd on macOS.
    pub fn keys(&self, action: Action) -> Vec<&str> {
        match self.0.get(action.name()) {
            Some(chords) => chords.iter().map(String::as_str).collect(),
            None => action.default_keys().iter().copied().filter(|chord| !self.is_taken_from(action, chord)).collect(),
        }
    }

    /// A person may have chosen the chord before a newer Shotlock made it this action's default.
    fn is_taken_from(&self, action: Action, chord: &str) -> bool {
        let holders = self.0.iter().filter(|(_, chords)| chords.iter().any(|own| own == chord));
        holders
            .filter_map(|(name, _)| Action::ALL.iter().find(|other| other.name() == name))
            .any(|holder| holder.group().meets(action.group()))
    }

    pub fn actions(&self, chord: &str) -> Vec<Action> {
        Action::ALL.iter().copied().filter(|&action| self.keys(action).contains(&chord)).collect()
    }

    /// Gives `action` these chords, and returns the actions that had to give one up.
    pub fn bind(&mut self, action: Action, chords: &[&str]) -> Vec<Action> {
        let holders = chords.iter().flat_map(|chord| self.actions(chord));
        let rivals: Vec<_> = holders.filter(|&other| other != action && other.group().meets(action.group())).collect();
        for &rival in &rivals {
            let kept = self.keys(rival).into_iter().filter(|chord| !chords.contains(chord)).map(Into::into).collect();
            self.set(rival, kept);
        }
        self.set(action, chords.iter().map(|&chord| chord.into()).collect());
        rivals
    }

    fn set(&mut self, action: Action, chords: Vec<String>) {
        if chords == action.default_keys() {
            self.0.remove(action.name());
        } else {
            self.0.insert(action.name().into(), chords);
        }
    }
}

/// A chord's keys, as they are printed on the keyboard.
pub fn key_caps(chord: &str, mac: bool) -> Vec<&str> {
    let mut caps = Vec::new();
    let mut rest = chord;
    while let Some((modifier, after)) = rest.split_once('+').filter(|(modifier, _)| !modifier.is_empty()) {
        caps.push(modifier);
        rest = after;
    }
    caps.push(rest);
    let printed = |cap| match cap {
        "Ctrl" if mac => "⌘",
        "Alt" if mac => "⌥",
        "Shift" if mac => "⇧",
        "Left" => "←",
        "Right" => "→",
        "Up" => "↑",
        "Down" => "↓",
        "Escape" => "Esc",
        _ => cap,
    };
    caps.into_iter().map(printed).collect()
}
