extends RefCounted
## The rules in story.json. A state is a Dictionary from each variable's name to its value.

var first_shot: String
var _shots := {}
var _variables := {}


func _init(data: Dictionary) -> void:
	first_shot = data["shots"][0]["id"]
	for entry: Dictionary in data["shots"]:
		_shots[entry["id"]] = entry
	for entry: Dictionary in data["variables"]:
		_variables[entry["name"]] = entry


func start_state() -> Dictionary:
	var state := {}
	for variable: String in _variables:
		state[variable] = _variables[variable]["start"]
	return state


## Empty where there is no such shot.
func shot(id: String) -> Dictionary:
	return _shots.get(id, {})


func allows(variable: String, value: String) -> bool:
	return _variables.has(variable) and value in _variables[variable]["values"]


## The value that an effect gives its variable.
func value_after(effect: Dictionary, state: Dictionary) -> String:
	if effect.has("to"):
		return effect["to"]
	var values: Array = _variables[effect["variable"]]["values"]
	var place := values.find(state[effect["variable"]]) + int(effect["by"])
	return values[clampi(place, 0, values.size() - 1)]


## The nearest, since a game can set a state that the story never reaches.
func variant_for(of: Dictionary, state: Dictionary) -> Dictionary:
	var best: Dictionary = of["variants"][0]
	for other: Dictionary in of["variants"]:
		if _failures(other["if"], state) < _failures(best["if"], state):
			best = other
	return best


## The ways on, once the shot has made its changes. One without words is taken unasked.
func exits(of: Dictionary, state: Dictionary) -> Array[Dictionary]:
	var open: Array[Dictionary] = []
	for choice: Dictionary in of["choices"]:
		if _failures(choice["if"], state) > 0:
			continue
		if choice["words"] == "":
			return [choice]
		open.append(choice)
	if of["next"] != null:
		open.append({"words": "", "to": of["next"], "then": []})
	return open


func _failures(condition: Dictionary, state: Dictionary) -> int:
	var count := 0
	for variable: String in condition:
		if state[variable] not in condition[variable]:
			count += 1
	return count
