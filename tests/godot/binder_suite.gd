extends "suite.gd"
## A binder whose callbacks note that they ran.

enum State { IDLE, WALK, TURN }

const TICK := 1.0 / 60.0


func add_binder(parent: Node = self) -> KarakuriBinder:
	var binder := KarakuriBinder.new()
	binder.set_states(State)
	for state: String in State:
		binder.bind(
			State[state],
			note.bind("enter " + state),
			note.bind("update " + state).unbind(1),
			note.bind("exit " + state)
		)
	parent.add_child(binder)
	return binder
