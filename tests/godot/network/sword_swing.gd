class_name SwordSwing
extends KarakuriAbility
## Aims an arc, swings, and on the clip's cue hurts those who were in the arc.

@export_enum("Instant", "Player") var mode := CONFIRM_PLAYER
@export var damage := 2
## On an overlay, the swing leaves the legs free to run.
@export var overlay := &""


func _activate() -> bool:
	if not is_committed() and not await wait_target(mode):
		return false
	var clip := play_intent(&"act/attack", 0.1, 0.15, 1.0, false, overlay)
	if await wait_cue(&"hit") and caster.has_authority():
		for victim: Node3D in get_targets()[0].objects:
			victim.hurt(damage)
	return await clip


## After a load or a rewind. It skips an aim that has committed, and a past cue does not recur.
func _restored() -> bool:
	return await _activate()
