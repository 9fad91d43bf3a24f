extends Node2D
## A stand-in for your game. It keeps moving under the cutscene, and takes the story up where it was
## left.

const SPEED := 160.0

## The state is for the author, so S shows it only in a debug build.
var _shows_state := false

@onready var _cutscene := $Cutscene
@onready var _runner: Node2D = $Runner
@onready var _status: Label = $Status


func _ready() -> void:
	_cutscene.state_changed.connect(func(_variable: String, _value: String) -> void: _say(""))
	_cutscene.finished.connect(_on_finished)
	_say("")
	_begin.call_deferred()


func _process(delta: float) -> void:
	var view := get_viewport_rect().size
	_runner.position = Vector2(fposmod(_runner.position.x + SPEED * delta, view.x), view.y - 30.0)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept") and not _cutscene.visible:
		_cutscene.reset_state()
		_cutscene.play()
		_say("")
	elif (
		event is InputEventKey and event.pressed and event.keycode == KEY_S and OS.is_debug_build()
	):
		_shows_state = not _shows_state
		_say("")


func _begin() -> void:
	if not _cutscene.resume():
		_cutscene.play()


func _on_finished(ending: String) -> void:
	_say("%s. Enter plays it again." % (_cutscene.translate(ending) if ending != "" else "The end"))


func _say(words: String) -> void:
	var parts := PackedStringArray()
	if _shows_state:
		for variable: String in _cutscene.state:
			parts.append("%s: %s" % [variable, _cutscene.state[variable]])
	parts.append(words)
	_status.text = "     ".join(parts)
