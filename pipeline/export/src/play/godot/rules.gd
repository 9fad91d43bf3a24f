extends RefCounted
## The rules in story.json. A state is a Dictionary from each variable's name to its value.

var first_shot: String
var _shots := {}
var _variables := {}
var _library := []


func _init(data: Dictionary) -> void:
	first_shot = data["shots"][0]["id"]
	for entry: Dictionary in data["shots"]:
		_shots[entry["id"]] = entry
	for entry: Dictionary in data["variables"]:
		_variables[entry["name"]] = entry
	_library = data["library"]


func start_state() -> Dictionary:
	var state := {}
	for variable: String in _variables:
		state[variable] = _variables[variable]["start"]
	return state


## Empty where there is no such shot.
func shot(id: String) -> Dictionary:
	return _shots.get(id, {})


func allows(variable: String, value: String) -> bool:
	return _variables.has(variable) and _is_among(value, _variables[variable]["values"])


## The value that an effect gives its variable.
func value_after(effect: Dictionary, state: Dictionary) -> String:
	if effect.has("to"):
		return effect["to"]
	var variable: Dictionary = _variables[effect["variable"]]
	if variable.has("range"):
		var number := int(state[effect["variable"]]) + int(effect["by"])
		return str(clampi(number, int(variable["range"][0]), int(variable["range"][1])))
	var values: Array = variable["values"]
	var place := values.find(state[effect["variable"]]) + int(effect["by"])
	return values[clampi(place, 0, values.size() - 1)]


## The nearest, since a game can set a state that the story never reaches.
func variant_for(of: Dictionary, state: Dictionary) -> Dictionary:
	var best: Dictionary = of["variants"][0]
	for other: Dictionary in of["variants"]:
		if _failures(other["if"], state) < _failures(best["if"], state):
			best = other
	return best


## The choices to put before a person, once the shot has made its changes. A closed one has only its
## words.
func offers(of: Dictionary, state: Dictionary) -> Array[Dictionary]:
	var open := _open(of, state)
	var words := open.map(func(it: Dictionary) -> String: return it["words"])
	var all: Array[Dictionary] = []
	if open.any(_is_unasked) or words.count("") == words.size():
		return all
	for choice: Dictionary in of["choices"]:
		if choice["words"] != "" and _failures(choice["if"], state) == 0:
			all.append(choice)
		elif choice["words"] != "" and choice.get("shown", false) and choice["words"] not in words:
			words.append(choice["words"])
			all.append({"words": choice["words"]})
	return all


## The way that is taken when the time runs out, or at once if nothing is offered. It is empty at an
## ending.
func usual_exit(of: Dictionary, state: Dictionary) -> Dictionary:
	var open := _open(of, state)
	var marked := open.filter(
		func(it: Dictionary) -> bool: return it["words"] != "" and it.has("default")
	)
	var silent := open.filter(func(it: Dictionary) -> bool: return it["words"] == "")
	var next := [{"words": "", "to": of["next"], "then": []}] if of["next"] != null else []
	return (open.filter(_is_unasked) + marked + silent + open + next + [{}])[0]


## What is said in a shot that begins in this state. The ids of the library's lines are added to
## [param said].
func conversation(of: Dictionary, state: Dictionary, said: Array) -> Array[Dictionary]:
	var lines: Array[Dictionary] = []
	for line: Dictionary in of.get("conversation", []):
		if _failures(line["if"], state) > 0:
			continue
		if not line.has("library"):
			lines.append(line)
			continue
		var chosen := _choose(
			func(it: Dictionary) -> bool: return line["library"].has(it["id"]), state, said
		)
		if not chosen.is_empty():
			var voiced := {"speaker": line["speaker"], "words": chosen["words"]}
			voiced.merge(line["library"][chosen["id"]])
			lines.append(voiced)
	return lines


## One of a character's lines for this moment, or for any. It is empty where none fits.
func library_line(character: String, about: String, state: Dictionary, said: Array) -> Dictionary:
	var is_asked := func(it: Dictionary) -> bool:
		return (
			character.nocasecmp_to(it["character"]) == 0
			and (about == "" or about.nocasecmp_to(it["about"]) == 0)
		)
	var line := _choose(is_asked, state, said).duplicate()
	if not line.is_empty():
		line["speaker"] = line["character"]
	return line


## Of the lines that fit the state, a new one comes first, and of those the one that names the most
## variables. Once all have been said the oldest comes back, but never the character's very last
## line.
func _choose(is_asked: Callable, state: Dictionary, said: Array) -> Dictionary:
	var last_said := {}
	for line: Dictionary in _library:
		last_said[line["character"]] = maxi(
			said.find(line["id"]), last_said.get(line["character"], -1)
		)
	var best := {}
	var best_rank := []
	for line: Dictionary in _library.filter(is_asked):
		var rank := [said.find(line["id"]), -line["if"].size()]
		var is_last: bool = rank[0] >= 0 and rank[0] == last_said[line["character"]]
		if (
			not is_last
			and _failures(line["if"], state) == 0
			and (best.is_empty() or rank < best_rank)
		):
			best = line
			best_rank = rank
	if not best.is_empty():
		said.erase(best["id"])
		said.append(best["id"])
	return best


func _open(of: Dictionary, state: Dictionary) -> Array:
	return of["choices"].filter(
		func(it: Dictionary) -> bool: return _failures(it["if"], state) == 0
	)


func _is_unasked(choice: Dictionary) -> bool:
	return choice["words"] == "" and not choice.has("default")


## A counter's values may be given as ranges, such as "10..25".
func _is_among(value: String, names: Array) -> bool:
	for name: String in names:
		var ends := name.split("..")
		if (
			ends.size() == 2
			and value == str(int(value))
			and int(ends[0]) <= int(value)
			and int(value) <= int(ends[1])
		):
			return true
		if ends.size() == 1 and name == value:
			return true
	return false


func _failures(condition: Dictionary, state: Dictionary) -> int:
	var count := 0
	for variable: String in condition:
		if not _is_among(state[variable], condition[variable]):
			count += 1
	return count
