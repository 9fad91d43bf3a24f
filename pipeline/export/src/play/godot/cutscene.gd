extends CanvasLayer
## Plays the story over the running game. README.md has its signals and methods.

signal shot_started(shot: String, variant: String)
signal line_said(speaker: String, words: String)
signal choices_offered(choices: PackedStringArray)
signal choice_made(words: String, to_shot: String)
signal state_changed(variable: String, value: String)
signal finished(ending: String)

const Rules := preload("rules.gd")
const Words := preload("words.gd")
## The music jumps to where the picture is once they are this many seconds apart.
const MOST_DRIFT := 0.2

@export var story: JSON
@export var autoplay := false
## Pauses the scene tree while it plays. Otherwise the game runs on under it.
@export var pause_game := false
@export var show_captions := true
## Plays the cut's music, where the story does not branch. Turn it off to keep the game's own.
@export var play_music := true
## Turn it off to draw the choices yourself, from [signal choices_offered].
@export var show_choices := true
## The code of one of the story's languages. Where it is empty, the game's locale chooses.
@export var language := ""
## Where the place in the story is kept as each shot begins. Leave it empty to keep that in your own
## saves.
@export var save_file := ""

## Change it with [method set_state].
var state := {}
## Holds the picture, the voices and the timer, as under a game's own menu.
var paused := false:
	set(value):
		paused = value
		process_mode = PROCESS_MODE_DISABLED if paused else PROCESS_MODE_ALWAYS
## While choices are offered: the shot's question, the choices that are shown as closed, and the
## seconds that are left.
var question := ""
var closed_choices := PackedStringArray()
var time_left := 0.0

var _rules: Rules
var _shot := {}
var _variant := {}
var _is_picture_over := true
var _offered: Array[Dictionary] = []
## The line that is being said, for how long it stays, and those that follow it.
var _line := {}
var _line_left := 0.0
var _lines: Array[Dictionary] = []
var _last_words := {}
var _last_line := {}
var _usual := {}
## The ids of the library's lines that have been said, the latest last.
var _said := []
## Where the story stood as the shot began.
var _place := {}
var _has_paused_game := false
var _music: AudioStreamPlayer
var _voice := AudioStreamPlayer.new()
## Counts what is started and stopped, so that a listener can do either in the middle of a step.
var _turn := 0

@onready var _frame: AspectRatioContainer = %Frame
@onready var _picture: VideoStreamPlayer = %Picture
@onready var _words: Words = %Words


func _ready() -> void:
	_rules = Rules.new(story.data)
	state = _rules.start_state()
	_frame.ratio = float(story.data["width"]) / float(story.data["height"])
	_picture.finished.connect(_end_picture)
	_words.chosen.connect(choose)
	_voice.name = "Voice"
	add_child(_voice)
	if story.data.has("music"):
		_music = AudioStreamPlayer.new()
		_music.name = "Music"
		_music.stream = _sound(story.data["music"]["file"])
		add_child(_music)
	hide()
	if autoplay:
		play.call_deferred()


func _process(delta: float) -> void:
	if not _line.is_empty():
		_line_left -= delta
		if _line_left <= 0.0 and not _voice.playing:
			next_line()
	elif not _lines.is_empty() and _picture.stream_position >= _variant["conversation_start"]:
		next_line()
	elif time_left > 0.0:
		time_left -= delta
		if time_left <= 0.0:
			_take(_usual)
	var caption := _caption() if show_captions else {}
	_words.show_caption(caption.get("speaker", ""), caption.get("words", ""))
	_words.show_time_left(time_left / _shot.get("timer", 1.0) if show_choices else 0.0)


func _unhandled_input(event: InputEvent) -> void:
	if not visible or not event.is_pressed() or event.is_echo():
		return
	var key := event as InputEventKey
	if event.is_action("ui_cancel"):
		skip()
	elif event.is_action("ui_accept") and not _line.is_empty():
		next_line()
	elif key and key.keycode >= KEY_1 and key.keycode < KEY_1 + _offered.size():
		choose(key.keycode - KEY_1)
	else:
		return
	get_viewport().set_input_as_handled()


## Plays from a shot, or from the first, in the state as it is now.
func play(from_shot := "") -> void:
	var wanted := _rules.shot(from_shot if from_shot != "" else _rules.first_shot)
	if wanted.is_empty():
		push_error("The story has no shot " + from_shot)
		return
	_clear()
	_shot = wanted
	_keep_place({"shot": _shot["id"], "state": state.duplicate(), "said": _said.duplicate()})
	if pause_game and not get_tree().paused:
		get_tree().paused = true
		_has_paused_game = true
	_variant = _rules.variant_for(_shot, state)
	_lines = _rules.conversation(_shot, state, _said)
	if not _variant["captions"].is_empty():
		_last_words = {"words": _variant["captions"].back()["text"]}
	_last_line = {} if _lines.is_empty() else _lines.back()
	if not _lines.is_empty():
		_last_words = _last_line
	_words.translations = _translations()
	_is_picture_over = false
	show()
	if _play_file(_variant["file"], false):
		_keep_music_at(_variant["start"])
	else:
		_end_picture.call_deferred()
	shot_started.emit(_shot["id"], _variant["name"])


## Takes one of the choices that are offered, counted from 0.
func choose(index: int) -> void:
	if index >= 0 and index < _offered.size():
		_take(_offered[index])


## Goes on to the next line of the conversation.
func next_line() -> void:
	var was_talking := not _line.is_empty()
	_voice.stop()
	_line = {} if _lines.is_empty() else _lines.pop_front()
	if not _line.is_empty():
		_line_left = _line["seconds"]
		_speak(_line)
	elif was_talking and _is_picture_over:
		_end_shot()


## Goes to the end of the shot, whose changes are still made.
func skip() -> void:
	var turn := _turn
	_lines = []
	next_line()
	if turn == _turn:
		_end_picture()


func stop() -> void:
	_clear()
	_shot = {}
	hide()
	if _music:
		_music.stop()
	if _has_paused_game:
		get_tree().paused = false
		_has_paused_game = false


## Has a character say one of its picked lines, chosen by the state. Gives the words, or "" where no
## line fits.
func say(character: String, about := "") -> String:
	var line := _rules.library_line(character, about, state, _said)
	if line.is_empty():
		return ""
	_speak(line)
	return translate(line["words"])


## Any of the story's words, in the language that is set.
func translate(text: String) -> String:
	_words.translations = _translations()
	return _words.translated(text)


func set_state(variable: String, value: Variant) -> void:
	if not _rules.allows(variable, str(value)):
		push_error("The story has no %s = %s" % [variable, value])
	elif state[variable] != str(value):
		state[variable] = str(value)
		state_changed.emit(variable, str(value))


func reset_state() -> void:
	_said = []
	var start := _rules.start_state()
	for variable: String in start:
		set_state(variable, start[variable])


## The start of the shot that is playing or, with none, the state alone. It is fit for JSON.
func save() -> Dictionary:
	if _place.is_empty() or _shot.is_empty():
		return {"shot": "", "state": state.duplicate(), "said": _said.duplicate()}
	return _place.duplicate(true)


## Takes up what [method save] gave, or else what is in [member save_file]. Says whether a shot is
## playing again.
func resume(saved := {}) -> bool:
	var place: Variant = saved
	if saved.is_empty() and FileAccess.file_exists(save_file):
		var json := JSON.new()
		place = json.data if json.parse(FileAccess.get_file_as_string(save_file)) == OK else null
	if not (
		place is Dictionary and place.get("state") is Dictionary and place.get("said") is Array
	):
		return false
	var shot := str(place.get("shot", ""))
	if shot != "" and _rules.shot(shot).is_empty():
		return false
	# The story may have been exported again since. A value that it no longer has goes back to its
	# start.
	var start := _rules.start_state()
	for variable: String in start:
		var value := str(place["state"].get(variable, ""))
		set_state(variable, value if _rules.allows(variable, value) else start[variable])
	_said = place["said"].duplicate()
	if shot != "":
		play(shot)
	return shot != ""


func _keep_place(place: Dictionary) -> void:
	_place = place
	if save_file == "":
		return
	# The old save is replaced only by a whole one.
	var file := FileAccess.open(save_file + ".part", FileAccess.WRITE)
	if not file:
		push_error(save_file + " cannot be written")
		return
	file.store_string(JSON.stringify(place))
	file.close()
	DirAccess.rename_absolute(save_file + ".part", save_file)


func _translations() -> Dictionary:
	var wanted := language if language != "" else TranslationServer.get_locale()
	var best := {}
	var best_score := 0
	for code: String in story.data["languages"]:
		var score := TranslationServer.compare_locales(code, wanted)
		if score > best_score:
			best = story.data["languages"][code]
			best_score = score
	return best


func _caption() -> Dictionary:
	if not _line.is_empty():
		return _line
	if not _is_picture_over:
		for cue: Dictionary in _variant["captions"]:
			if cue["start"] <= _picture.stream_position and _picture.stream_position < cue["end"]:
				return {"words": cue["text"]}
	return _last_words if not _offered.is_empty() and question == "" else {}


func _path(file: String) -> String:
	return story.resource_path.get_base_dir().path_join(file)


func _sound(file: String) -> AudioStream:
	# A project that the editor has not opened yet has imported nothing.
	if ResourceLoader.exists(_path(file)):
		return load(_path(file))
	return AudioStreamOggVorbis.load_from_file(_path(file))


func _speak(line: Dictionary) -> void:
	if line.has("file"):
		_voice.stream = _sound(line["file"])
		_voice.play()
	line_said.emit(line["speaker"], line["words"])


func _play_file(file: String, loops: bool) -> bool:
	if not ResourceLoader.exists(_path(file)):
		push_error(_path(file) + " is missing")
		return false
	_picture.stream = load(_path(file))
	_picture.loop = loops
	_picture.play()
	return true


func _keep_music_at(seconds: float) -> void:
	if not _music or not play_music:
		return
	if not _music.playing or absf(_music.get_playback_position() - seconds) > MOST_DRIFT:
		_music.play(seconds)


func _clear() -> void:
	_turn += 1
	_picture.stop()
	_voice.stop()
	_is_picture_over = true
	_line = {}
	_lines = []
	_last_words = {}
	_offered = []
	question = ""
	closed_choices = []
	time_left = 0.0
	_words.show_offers("", [], {})


func _apply(effects: Array) -> void:
	for effect: Dictionary in effects:
		set_state(effect["variable"], _rules.value_after(effect, state))


func _end_picture() -> void:
	if _is_picture_over:
		return
	_is_picture_over = true
	_picture.stop()
	if _variant.has("idle"):
		_play_file(_variant["idle"], true)
	if _line.is_empty() and _lines.is_empty():
		_end_shot()
	elif _line.is_empty():
		next_line()


func _end_shot() -> void:
	var turn := _turn
	_apply(_shot["changes"])
	if turn != _turn:
		return
	var offers := _rules.offers(_shot, state)
	var usual := _rules.usual_exit(_shot, state)
	if usual.is_empty():
		var ending: String = _shot["ending"] if _shot["ending"] != null else ""
		stop()
		_keep_place(save())
		finished.emit(ending)
	elif offers.is_empty():
		_take(usual)
	else:
		_offer(offers, usual)


func _offer(offers: Array[Dictionary], usual: Dictionary) -> void:
	var words := PackedStringArray()
	for offer in offers:
		if offer.has("to"):
			_offered.append(offer)
			words.append(offer["words"])
		else:
			closed_choices.append(offer["words"])
	_usual = usual
	question = _shot.get("question", "")
	time_left = _shot.get("timer", 0.0)
	if show_choices:
		_words.show_offers(question, offers, usual)
	choices_offered.emit(words)


func _take(exit: Dictionary) -> void:
	var was_asked := not _offered.is_empty()
	_clear()
	var turn := _turn
	_apply(exit["then"])
	if was_asked:
		choice_made.emit(exit["words"], exit["to"])
	if turn == _turn:
		var said_before := {} if was_asked else _last_line
		play(exit["to"])
		if _last_words.is_empty():
			_last_words = said_before
