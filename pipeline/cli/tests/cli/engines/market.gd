extends SceneTree
## Plays the market up to its second question, or takes it up from there, and prints what it saw as one line of JSON.

var _cutscene: CanvasLayer
var _report := {"said": [], "screens": []}


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var demo: Node = load("res://demo/demo.tscn").instantiate()
	_cutscene = demo.get_node("Cutscene")
	_cutscene.language = "".join(OS.get_cmdline_user_args())
	_cutscene.line_said.connect(_on_line_said)
	root.add_child(demo)
	await _look_at_the_question()
	_report["status"] = demo.get_node("Status").text
	_cutscene.choose(
		_cutscene.get_node("%Choices").get_child_count() - _cutscene.closed_choices.size() - 1
	)
	await _look_at_the_question()
	if _cutscene.language != "":
		_cutscene.time_left = 0.2
		_report["ending"] = await _cutscene.finished
		_report["resumes"] = _cutscene.resume()
		_cutscene.line_said.disconnect(_on_line_said)
		_report["barks"] = [_cutscene.say("ada", "parting"), _cutscene.say("Ada", "parting")]
	print("REPORT ", JSON.stringify(_report))
	demo.queue_free()
	await process_frame
	# The mixer lets go of a sound on its own thread, and in real time.
	for _round in 20:
		OS.delay_msec(50)
		await process_frame
	quit()


func _on_line_said(_speaker: String, _words: String) -> void:
	var is_heard: bool = _cutscene.get_node("Voice").playing
	await process_frame
	await process_frame
	_report["said"].append([_cutscene.get_node("%Caption").text, is_heard])
	_cutscene.get_node("Voice").stop()


func _look_at_the_question() -> void:
	await _cutscene.choices_offered
	# This outlasts the idle loop.
	await create_timer(1.5).timeout
	var picture: VideoStreamPlayer = _cutscene.get_node("%Picture")
	var screen := [_cutscene.get_node("%Question").text]
	for button: Button in _cutscene.get_node("%Choices").get_children():
		screen.append("(%s)" % button.text if button.disabled else button.text)
	assert(picture.is_playing() and picture.stream.resource_path.contains("idle-"))
	assert(_cutscene.get_node("%Timer").visible and _cutscene.time_left < 599.0)
	_report["screens"].append(screen)
	_cutscene.paused = true
	var held := [_cutscene.time_left, picture.stream_position]
	await create_timer(0.2).timeout
	assert(held == [_cutscene.time_left, picture.stream_position])
	_cutscene.paused = false
