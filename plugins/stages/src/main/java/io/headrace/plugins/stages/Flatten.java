package io.headrace.plugins.stages;

import io.headrace.engine.HeapShare;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.KeySet;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns nested fields into one map. */
public final class Flatten extends BuiltIn<Flatten.Config> {
    /** The config of a {@code flatten} stage. */
    public record Config(
            @Setting(doc = "Path or pattern of what to flatten.", fallback = "/")
            FieldPath field,

            @Setting(doc = "What goes between the parts of a new name.", fallback = ".")
            String separator,

            @Setting(doc = "Whether lists inside it are flattened too, with indexes for names.", fallback = "true")
            boolean lists,

            @Setting(
                    doc = "The map that receives the flattened fields. Left out, field is flattened in place.",
                    optional = true)
            @Nullable
            FieldPath into,

            @Setting(doc = "With into, whether field stays in the record.", fallback = "false")
            boolean keepOriginal,

            @Setting(
                    doc = "With into, whether a field that the map already has is replaced. Otherwise it is an error.",
                    fallback = "false")
            boolean overwrite) {
        public Config {
            if (into != null) {
                into.requireSingle();
            } else if (keepOriginal || overwrite) {
                throw new IllegalArgumentException(
                        "keepOriginal and overwrite work only with into. Add it, or remove them.");
            }
        }
    }

    public Flatten() {
        super(
                "flatten",
                Config.class,
                "Turns nested fields into one map. Two that would get the same name are an error.");
    }

    @Override
    public Stage create(Config config, Route route) {
        if (config.into() != null) {
            return new FlattenerInto(config, config.into());
        }
        Flattener flattener = new Flattener(config);
        return inTurn(List.of(editing(config.field(), (fields, path, place) -> flattener.flatten(fields, path))));
    }

    static RecordFault sameName(String name) {
        return new RecordFault(
                "FIELD_EXISTS",
                "Two fields would be named " + Names.quote(name) + ". Choose another separator, or rename one first.");
    }

    private static final class Flattener {
        private final Config config;
        private final TextBuffer flat = new TextBuffer();

        /** The new name of the field that is being read, in UTF-8. */
        private final TextBuffer name = new TextBuffer();

        private final KeySet names = new KeySet();
        private final Map<String, Map<String, String>> notes = new LinkedHashMap<>();
        private FieldPath top = FieldPath.ROOT;

        Flattener(Config config) {
            this.config = config;
        }

        void flatten(Fields fields, FieldPath path) {
            fields.document().find(path);
            int start = fields.document().start();
            byte opening = fields.json().array()[start];
            if (opening != '{' && (opening != '[' || !config.lists())) {
                return;
            }
            top = path;
            try {
                flat.append('{');
                addLeaves(fields, start, fields.hasNotes(path) ? path : null);
                fields.setJson(path, flat.append('}'));
                fields.notes().putAll(notes);
            } finally {
                flat.clear();
                name.clear();
                names.clear();
                notes.clear();
            }
        }

        /** An empty map or list is a leaf, so that it is not lost. {@code parent} is null if no field in it has notes. */
        private void addLeaves(Fields fields, int offset, @Nullable FieldPath parent) {
            byte[] json = fields.json().array();
            Members member = new Members().wrap(json, offset);
            int prefix = name.length();
            for (int index = 0; member.next(); index++) {
                name.truncate(prefix);
                FieldPath path;
                if (member.isObject()) {
                    member.appendKey(name);
                    path = parent == null ? null : parent.child(member.key());
                } else {
                    name.appendWhole(index, 0);
                    path = parent == null ? null : parent.child(index);
                }
                path = path != null && fields.hasNotes(path) ? path : null;
                if (member.hasMembers() && (json[member.valueStart()] == '{' || config.lists())) {
                    name.append(config.separator());
                    addLeaves(fields, member.valueStart(), path);
                } else {
                    addLeaf(fields, member, path);
                }
            }
        }

        private void addLeaf(Fields fields, Members member, @Nullable FieldPath noted) {
            int keyStart = Trees.separate(flat, 1).length();
            JsonText.quote(name.array(), 0, name.length(), flat);
            if (!names.add(flat.array(), keyStart)) {
                throw sameName(name.toString());
            }
            flat.append(':').append(fields.json().array(), member.valueStart(), member.valueEnd());
            if (noted != null) {
                notes.putAll(fields.notesBelow(noted, top.child(name.toString())));
            }
            // Only the growth counts, so a large record that is already flat passes.
            HeapShare.require(flat.length() - member.valueEnd() + names.bytes(), "The names of the flattened fields");
        }
    }
}
