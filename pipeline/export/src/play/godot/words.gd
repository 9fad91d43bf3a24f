extends VBoxContainer
## Draws the caption, the question, the timer and the choices, in the language that is set.

signal chosen(index: int)

## Each text's translation.
var translations := {}

@onready var _caption: Label = %Caption
@onready var _question: Label = %Question
@onready var _timer: ProgressBar = %Timer
@onready var _choices: Container = %Choices


func translated(text: String) -> String:
	var words := text.replace("\n", " ").replace("\r", " ").replace("\t", " ").split(" ", false)
	return translations.get(" ".join(words), text)


func show_caption(speaker: String, words: String) -> void:
	_show(_caption, (translated(speaker) + ": " if speaker != "" else "") + translated(words))


## [param share] runs down from 1. The timer is hidden at 0.
func show_time_left(share: float) -> void:
	_timer.value = share
	_timer.visible = share > 0.0


## An offer that leads nowhere is closed. [param usual] gets the focus.
func show_offers(question: String, offers: Array[Dictionary], usual: Dictionary) -> void:
	_show(_question, translated(question))
	for button in _choices.get_children():
		_choices.remove_child(button)
		button.queue_free()
	var open := 0
	for offer in offers:
		var button := Button.new()
		button.text = translated(offer["words"])
		button.disabled = not offer.has("to")
		button.focus_mode = Control.FOCUS_NONE if button.disabled else Control.FOCUS_ALL
		_choices.add_child(button)
		if not button.disabled:
			button.pressed.connect(func() -> void: chosen.emit(open))
			open += 1
			button.name = "Choice%d" % open
			button.text = "%d   %s" % [open, button.text]
			if open == 1 or offer == usual:
				button.grab_focus()


## A label that wraps has no width of its own, so it is given that of its text.
func _show(label: Label, text: String) -> void:
	label.visible = text != ""
	if label.text != text:
		var font := label.get_theme_font("font")
		var font_size := label.get_theme_font_size("font_size")
		var width := (
			font.get_multiline_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size).x
		)
		var margins := label.get_theme_stylebox("normal").get_minimum_size().x
		label.custom_minimum_size.x = minf(
			ceilf(width + margins) + 2.0, 0.9 * get_parent_area_size().x
		)
		label.text = text
