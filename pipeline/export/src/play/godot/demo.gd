extends Node2D
## A stand-in for your game. It keeps moving under the cutscene, and shows what that signals.

const SPEED := 160.0

@onready var _cutscene := $Cutscene
@onready var _runner: Node2D = $Runner
@onready var _status: Label = $Status


func _ready() -> void:
	_cutscene.state_changed.connect(func(_variable: String, _value: String) -> void: _say(""))
	_cutscene.finished.connect(_on_finished)
	_say("")


func _process(delta: float) -> void:
	var view := get_viewport_rect().size
	_runner.position = Vector2(fposmod(_runner.position.x + SPEED * delta, view.x), view.y - 30.0)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept") and not _cutscene.visible:
		_cutscene.reset_state()
		_cutscene.play()
		_say("")


func _on_finished(ending: String) -> void:
	_say("%s. Enter plays it again." % (ending if ending != "" else "The end"))


func _say(words: String) -> void:
	var parts := PackedStringArray()
	for variable: String in _cutscene.state:
		parts.append("%s: %s" % [variable, _cutscene.state[variable]])
	parts.append(words)
	_status.text = "     ".join(parts)
