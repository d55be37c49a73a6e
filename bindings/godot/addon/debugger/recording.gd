@tool
extends RefCounted
## How one tree stood after each frame in which it wrote to the trace.

const Wording := preload("wording.gd")
const MAX_MOMENTS := 3600

## Each moment has the `frame`, the `time`, the `active` paths, `variables` by name, `notes` by row,
## and `decision`, which says what happened in a frame that did more than repeat its tests.
var moments: Array[Dictionary] = []
var file := ""


func add(record: Dictionary) -> void:
	var moment := _moment_for(record)
	var state: String = record.get("state", "").trim_prefix("@root")
	match record.kind:
		"present":
			moment.active = record.active
			moment.variables = record.variables
		"enter":
			moment.active = moment.active + [state]
			_forget(moment.notes, state)
			moment.notes.erase(["rejected", state])
		"exit":
			moment.active = moment.active.filter(func(path: String) -> bool: return path != state)
			_forget(moment.notes, state)
		"variable":
			moment.variables = moment.variables.merged({record.name: record.value}, true)
		"task":
			moment.notes[["task", state, record.task]] = record.status
		"score":
			moment.notes[["score", state]] = "score %.2f" % record.score
			moment.notes.erase(["rejected", state])
		"rejected":
			moment.notes[["rejected", state]] = Wording.why(record)
		"passed", "lost", "blocking":
			moment.notes[["transition", state, int(record.get("transition", -1))]] = Wording.why(record)
	if record.kind == "transition" or (record.kind == "event" and moment.decision.is_empty()):
		moment.decision = Wording.what(record)


func _moment_for(record: Dictionary) -> Dictionary:
	if moments.is_empty():
		moments.append({"frame": record.frame, "active": [], "variables": {}, "notes": {}})
	elif moments[-1].frame != record.frame:
		moments.append(moments[-1].duplicate())
		moments[-1].notes = moments[-1].notes.duplicate()
		moments[-1].erase("decision")
	moments[-1].merge({"frame": record.frame, "time": record.time}, true)
	moments[-1].merge({"decision": ""})
	if moments.size() > MAX_MOMENTS:
		_thin_out()
	return moments[-1]


## Drops the older frames that only repeated their tests, and keeps the decisions.
func _thin_out() -> void:
	var half := MAX_MOMENTS >> 1
	var older := moments.slice(0, half).filter(func(it: Dictionary) -> bool: return it.decision != "")
	moments.assign(older.slice(-(half >> 1)) + moments.slice(half))


## Drops the notes on a state's tasks and transitions, which hold for one stay in the state.
static func _forget(notes: Dictionary, state: String) -> void:
	for key: Array in notes.keys():
		if key[1] == state and key.size() == 3:
			notes.erase(key)
