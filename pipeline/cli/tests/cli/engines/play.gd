extends SceneTree
## Plays the exported demo as a game would, and prints what it heard as one line of JSON.

var _heard := []
var _cutscene: CanvasLayer
var _offered := PackedStringArray()
var _has_ended := false


func _initialize() -> void:
	_run.call_deferred()


func _run() -> void:
	var demo: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	_cutscene = demo.get_node("Cutscene")
	_cutscene.shot_started.connect(_on_shot_started)
	_cutscene.choices_offered.connect(func(words: PackedStringArray) -> void: _offered = words)
	_cutscene.choice_made.connect(_hear.bind(" -> "))
	_cutscene.state_changed.connect(_hear.bind(" = "))
	_cutscene.finished.connect(_on_finished)
	_cutscene.line_said.connect(_hear.bind(": "))
	root.add_child(demo)
	var report := {"title": ProjectSettings.get_setting("application/config/name")}
	report["first"] = await _watch(demo.get_node("Runner"))
	report["ways"] = []
	for keys in OS.get_cmdline_user_args():
		if _has_ended:
			await _press(KEY_ENTER)
		report["ways"].append(await _follow(keys))

	_cutscene.reset_state()
	_cutscene.pause_game = true
	_cutscene.set_state("lantern", "broken")
	_cutscene.set_state("spares", 0)
	_cutscene.play("050")
	report["paused"] = await _watch(demo.get_node("Runner"))
	report["from_the_game"] = await _follow("2")
	report["is_left_paused"] = paused
	report["is_left_visible"] = _cutscene.visible
	print("REPORT ", JSON.stringify(report))
	quit()


func _hear(first: String, second: String, between: String) -> void:
	_heard.append(first + between + second)


func _on_shot_started(shot: String, variant: String) -> void:
	_has_ended = false
	var file: String = _cutscene.get_node("%Picture").stream.resource_path.get_file()
	assert(file.contains(variant.replace("=", "-")) or variant == "", file + " is not " + variant)
	_heard.append((shot + " " + variant).strip_edges())


func _on_finished(ending: String) -> void:
	_has_ended = true
	_heard.append("ends: " + ending)


func _press(key: Key) -> void:
	for is_down: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.pressed = is_down
		Input.parse_input_event(event)
		Input.flush_buffered_events()
	await process_frame


## Lets one shot be decoded to its end.
func _watch(runner: Node2D) -> Dictionary:
	var picture: VideoStreamPlayer = _cutscene.get_node("%Picture")
	var seen := {"seconds": 0.0, "caption": ""}
	var places := {}
	while not picture.is_playing():
		await process_frame
	picture.finished.connect(func() -> void: seen["is_whole"] = true, CONNECT_ONE_SHOT)
	seen["width"] = picture.get_video_texture().get_width()
	while not seen.has("is_whole"):
		seen["seconds"] = picture.stream_position
		places[runner.position] = true
		if _cutscene.get_node("%Caption").visible:
			seen["caption"] = _cutscene.get_node("%Caption").text
		await process_frame
	seen["game_moved"] = places.size() > 1
	return seen


## Hurries through each shot, and answers each question with the next digit.
func _follow(digits: String) -> String:
	while not _has_ended:
		if _offered.is_empty():
			# Escape would skip a conversation too, and Enter only hurries it.
			var is_talking: bool = not _cutscene._lines.is_empty() or not _cutscene._line.is_empty()
			await _press(KEY_ENTER if is_talking else KEY_ESCAPE)
			continue
		_heard.append(" | ".join(_offered))
		assert(
			(
				_cutscene.get_node("%Choices").get_child_count()
				== _offered.size() + _cutscene.closed_choices.size()
			)
		)
		_offered = []
		await _press((KEY_0 + int(digits[0])) as Key)
		digits = digits.substr(1)
	var heard := ", ".join(_heard)
	_heard = []
	return heard
