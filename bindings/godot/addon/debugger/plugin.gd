@tool
extends EditorDebuggerPlugin
## Gives each debugger session a Karakuri tab, and carries messages between the tab and the game.

const Board := preload("board.gd")

var _boards := {}


func _setup_session(session_id: int) -> void:
	var session := get_session(session_id)
	var board := Board.new()
	board.name = "Karakuri"
	board.asked.connect(_ask.bind(session_id))
	session.started.connect(board.clear)
	session.add_session_tab(board)
	_boards[session_id] = board


func _has_capture(capture: String) -> bool:
	return capture == "karakuri"


func _capture(message: String, data: Array, session_id: int) -> bool:
	if message == "karakuri:report":
		_boards[session_id].show_report(data[0])
	return message == "karakuri:report"


func _ask(character: int, session_id: int) -> void:
	var session := get_session(session_id)
	if session.is_active():
		session.send_message("karakuri:ask", [character])
