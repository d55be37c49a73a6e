extends Node
## The game's half of the debugger, which is idle until the editor's tab asks for a report.
##
## A character is a node with karakuri nodes as its children.

const MAX_CHARACTERS := 500
const MAX_RECORDS := 200

var _traced: Array[Node] = []


func _enter_tree() -> void:
	EngineDebugger.register_message_capture("karakuri", _answer)


func _exit_tree() -> void:
	EngineDebugger.unregister_message_capture("karakuri")


func _answer(message: String, data: Array) -> bool:
	if message == "ask":
		EngineDebugger.send_message("karakuri:report", [_report(data[0])])
	return message == "ask"


func _report(chosen: int) -> Dictionary:
	var characters := {}
	for type: String in ["Tree", "Binder", "Crowd", "Caster", "Puppet"]:
		for part in get_tree().root.find_children("*", "Karakuri" + type, true, false):
			characters.get_or_add(part.get_parent().get_instance_id(), []).append(part)
	var rows := []
	for id: int in characters.keys().slice(0, MAX_CHARACTERS):
		var character: Node = instance_from_id(id)
		rows.append([id, str(character.name), _summary(characters[id][0]), str(character.get_path())])
	var parts: Array[Node] = []
	parts.assign(characters.get(chosen, []))
	if parts != _traced:
		_traced = parts
		KarakuriWorld.start_trace(parts)
	var records := KarakuriWorld.get_trace().strip_edges().rsplit("\n", false, MAX_RECORDS)
	# A full trace ends with records of the present state, which are not part of the history.
	var is_news := func(line: String) -> bool: return '"kind":"present"' not in line
	return {
		"characters": rows,
		"parts": parts.map(func(part: Node) -> Array: return [str(part.name), _details(part)]),
		"records": Array(records.slice(1)).filter(is_news) if parts else [],
	}


func _summary(part: Node) -> String:
	if part is KarakuriTree:
		return part.get_state()
	if part is KarakuriBinder:
		var state: int = part.get_state()
		var title: String = part.get_state_name(state) if state >= 0 else "no state"
		return title if title else "state %d" % state
	if part is KarakuriCaster:
		return ", ".join(part.get_granted().filter(part.is_active))
	return "%d agents" % part.count if part is KarakuriCrowd else str(part.get_clip())


func _details(part: Node) -> PackedStringArray:
	if part is KarakuriTree or part is KarakuriCaster:
		return part.describe().split("\n", false)
	if part is KarakuriBinder:
		return ["%s for %.2f s" % [_summary(part), part.get_time_in_state()]]
	if part is KarakuriPuppet:
		var line := func(entry: Dictionary) -> String:
			return "%s at %.2f s, weight %.2f" % [entry.clip, entry.time, entry.weight]
		return part.get_pose().map(line)
	var counts := {}
	for agent: int in part.count if part.asset else 0:
		var state: String = part.get_state(agent)
		counts[state] = counts.get(state, 0) + 1
	return counts.keys().map(func(state: String) -> String: return "%s: %d" % [state, counts[state]])
