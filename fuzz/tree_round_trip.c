#include "tree_round_trip.h"

#include "../tests/c/puppets.h"
#include "host.h"
#include "round_trip.h"
#include "samples.h"

static kkr_schema host;
static kkr_animset knight;
static Text source;
static kkr_load_options options;
/* The first, and the edited one. */
static kkr_tree_asset assets[2];

void set_up(void) {
    host = host_schema();
    knight = animset_from(read_file("tests/fixtures/save/v1/knight.animset.toml"));
}

static kkr_tree tree_of(const Scene *scene) { return (kkr_tree){scene->keys[0].instance.id}; }

static kkr_caster caster_of(const Scene *scene) { return (kkr_caster){scene->keys[1].instance.id}; }

static bool create(Scene *scene, bool is_edited) {
    kkr_targeter_class probe;
    OK(kkr_targeter_class_init(&probe, sizeof probe));
    probe.name = "probe", probe.shape = KKR_SHAPE_LINE;
    OK(kkr_world_define_targeter(scene->world, &probe));
    /* The tree is also an ability's body, which may activate itself. */
    kkr_ability bolt;
    OK(kkr_ability_init(&bolt, sizeof bolt));
    bolt.name = "bolt", bolt.tree = assets[is_edited];
    kkr_world_define_ability(scene->world, &bolt);

    kkr_tree tree;
    kkr_caster caster;
    kkr_puppet puppet;
    if (kkr_tree_create(scene->world, assets[is_edited], NULL, &tree) != KKR_OK) {
        return false;
    }
    OK(kkr_caster_create(scene->world, NULL, &caster));
    OK(kkr_puppet_create(scene->world, knight, &puppet));
    const uint64_t ids[] = {tree.id, caster.id, puppet.id};
    for (; scene->count < COUNT_OF(ids); scene->count++) {
        scene->keys[scene->count] = (kkr_save_key){"hero", {ids[scene->count]}};
    }
    kkr_tree_set_context(tree, "actor", 1);
    kkr_tree_set_puppet(tree, NULL, puppet);
    kkr_tree_set_caster(tree, caster);
    OK(kkr_caster_set_puppet(caster, puppet));
    return true;
}

static void start(Scene *scene) {
    kkr_caster_grant(caster_of(scene), "bolt");
    kkr_tree_start(tree_of(scene), 1);
}

static void act(Scene *scene) {
    static const char *const fields[] = {"force", "n", "at"};
    kkr_tree tree = tree_of(scene);
    const char *word = some_word();
    switch (draw(12)) {
    case 0:
        start(scene);
        break;
    case 1:
        kkr_tree_set_var(tree, word, some_value());
        break;
    case 2:
        kkr_tree_set_param(tree, word, some_value());
        break;
    case 3:
        kkr_tree_broadcast(tree, word);
        break;
    case 4:
        kkr_caster_activate(caster_of(scene), "bolt", KKR_SOURCE_CODE, NULL);
        kkr_caster_confirm(caster_of(scene));
        break;
    case 5:
    case 6:
    case 7:
        /* Most words name no state. */
        for (int attempt = 0; attempt < 8; attempt++, word = some_word()) {
            if (kkr_tree_request(tree, word, KKR_PRIORITY_HIGH, KKR_FALLBACK_NEXT) >= 0) {
                break;
            }
        }
        break;
    default:
        word = draw(2) ? word : "hit";
        kkr_tree_send(tree, word, some_payload(SOME(fields)));
    }
}

static bool load(Text text, kkr_tree_asset *out) {
    kkr_result result = kkr_tree_asset_load(text.start, text.size, &options, out);
    return result != KKR_ERR_LOAD && OK(result);
}

static bool edit(void) { return load(edited(source), &assets[1]); }

static void reload(Scene *scene) { kkr_world_reload_tree(scene->world, assets[0], assets[1]); }

/* What a schema writes must load as the same schema. */
static kkr_schema load_schema(Text text) {
    kkr_schema schema = {0}, again;
    if (kkr_schema_load(text.start, text.size, &options, &schema) == KKR_OK) {
        const char *written = kkr_schema_text(schema);
        if (OK(kkr_schema_load(written, strlen(written), NULL, &again))) {
            CHECK_TEXT(kkr_schema_text(again), written);
            OK(kkr_schema_release(again));
        }
    }
    return schema;
}

void try_tree(Text text) {
    static const Subject subject = {create, start, act, edit, reload};
    source = text;
    options = bundle_options();
    Text schema_file = bundled_file("schema");
    kkr_schema own = schema_file.start ? load_schema(schema_file) : (kkr_schema){0};
    options.schema = own.id ? own : host;
    assets[0].id = assets[1].id = 0;
    if (load(text, &assets[0])) {
        check_round_trips(&subject);
    }
    kkr_tree_asset_release(assets[0]);
    kkr_tree_asset_release(assets[1]);
    kkr_schema_release(own);
}
