extends CanvasLayer
## Plays the story over the running game. README.md has its signals and methods.

signal shot_started(shot: String, variant: String)
signal choices_offered(choices: PackedStringArray)
signal choice_made(words: String, to_shot: String)
signal state_changed(variable: String, value: String)
signal finished(ending: String)

const Rules := preload("rules.gd")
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

## Change it with [method set_state].
var state := {}

var _rules: Rules
var _shot := {}
var _captions := []
var _offered: Array[Dictionary] = []
var _has_paused_game := false
var _music: AudioStreamPlayer
## Counts what is started and stopped, so that a listener can do either in the middle of a step.
var _turn := 0

@onready var _frame: AspectRatioContainer = %Frame
@onready var _picture: VideoStreamPlayer = %Picture
@onready var _caption: Label = %Caption
@onready var _choices: Container = %Choices


func _ready() -> void:
	_rules = Rules.new(story.data)
	state = _rules.start_state()
	_frame.ratio = float(story.data["width"]) / float(story.data["height"])
	_picture.finished.connect(_end_shot)
	if story.data.has("music"):
		_add_music(story.resource_path.get_base_dir().path_join(story.data["music"]["file"]))
	hide()
	if autoplay:
		play.call_deferred()


func _process(_delta: float) -> void:
	var said := ""
	if show_captions and _picture.is_playing():
		for cue: Dictionary in _captions:
			if cue["start"] <= _picture.stream_position and _picture.stream_position < cue["end"]:
				said = cue["text"]
	_caption.text = said
	_caption.visible = said != ""


func _unhandled_input(event: InputEvent) -> void:
	if not visible or not event.is_pressed() or event.is_echo():
		return
	var key := event as InputEventKey
	if event.is_action("ui_cancel"):
		skip()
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
	if pause_game and not get_tree().paused:
		get_tree().paused = true
		_has_paused_game = true
	var variant := _rules.variant_for(_shot, state)
	var file := story.resource_path.get_base_dir().path_join(variant["file"])
	_captions = variant["captions"]
	show()
	if ResourceLoader.exists(file):
		_picture.stream = load(file)
		_picture.play()
		_keep_music_at(variant["start"])
	else:
		push_error(file + " is missing")
		_end_shot.call_deferred()
	shot_started.emit(_shot["id"], variant["name"])


## Takes one of the choices that are offered, counted from 0.
func choose(index: int) -> void:
	if index >= 0 and index < _offered.size():
		_take(_offered[index])


## Goes to the end of the shot, whose changes are still made.
func skip() -> void:
	if _picture.is_playing():
		_end_shot()


func stop() -> void:
	_clear()
	_shot = {}
	hide()
	if _music:
		_music.stop()
	if _has_paused_game:
		get_tree().paused = false
		_has_paused_game = false


func set_state(variable: String, value: Variant) -> void:
	if not _rules.allows(variable, str(value)):
		push_error("The story has no %s = %s" % [variable, value])
	elif state[variable] != str(value):
		state[variable] = str(value)
		state_changed.emit(variable, str(value))


func reset_state() -> void:
	var start := _rules.start_state()
	for variable: String in start:
		set_state(variable, start[variable])


func _add_music(file: String) -> void:
	_music = AudioStreamPlayer.new()
	_music.name = "Music"
	# A project that the editor has not opened yet has imported nothing.
	if ResourceLoader.exists(file):
		_music.stream = load(file)
	else:
		_music.stream = AudioStreamOggVorbis.load_from_file(file)
	add_child(_music)


func _keep_music_at(seconds: float) -> void:
	if not _music or not play_music:
		return
	if not _music.playing or absf(_music.get_playback_position() - seconds) > MOST_DRIFT:
		_music.play(seconds)


func _clear() -> void:
	_turn += 1
	_picture.stop()
	_offered = []
	for button in _choices.get_children():
		_choices.remove_child(button)
		button.queue_free()


func _apply(effects: Array) -> void:
	for effect: Dictionary in effects:
		set_state(effect["variable"], _rules.value_after(effect, state))


func _end_shot() -> void:
	if _shot.is_empty():
		return
	var turn := _turn
	_picture.stop()
	_apply(_shot["changes"])
	if turn != _turn:
		return
	var exits := _rules.exits(_shot, state)
	if exits.is_empty():
		var ending: String = _shot["ending"] if _shot["ending"] != null else ""
		stop()
		finished.emit(ending)
	elif exits[0]["words"] == "":
		_take(exits[0])
	else:
		_offer(exits)


func _offer(exits: Array[Dictionary]) -> void:
	_offered = exits
	var words := PackedStringArray()
	for exit in exits:
		words.append(exit["words"])
		if show_choices:
			var button := Button.new()
			button.name = "Choice%d" % words.size()
			button.text = "%d   %s" % [words.size(), exit["words"]]
			button.pressed.connect(choose.bind(words.size() - 1))
			_choices.add_child(button)
	if show_choices:
		(_choices.get_child(0) as Button).grab_focus()
	choices_offered.emit(words)


func _take(exit: Dictionary) -> void:
	_clear()
	var turn := _turn
	_apply(exit["then"])
	if exit["words"] != "":
		choice_made.emit(exit["words"], exit["to"])
	if turn == _turn:
		play(exit["to"])
