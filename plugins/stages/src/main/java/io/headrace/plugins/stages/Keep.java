package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Removes every field but some. */
public final class Keep extends BuiltIn<Keep.Config> {
    /** The config of a {@code keep} stage. */
    public record Config(
            @Setting(doc = "Paths or patterns of the fields to keep, with all that is in them.")
            List<FieldPath> fields) {
        public Config {
            requireBelowRoot(fields);
        }
    }

    public Keep() {
        super("keep", Config.class, "Removes every field but these, which stay in the record's order.");
    }

    @Override
    public Stage create(Config config, Route route) {
        return new Copier(config.fields());
    }

    /** Copies what is kept into new JSON, in one pass. */
    private static final class Copier implements Stage {
        private final List<FieldPath> paths;
        private final TextBuffer kept = new TextBuffer();
        private final Map<String, Map<String, String>> notes = new LinkedHashMap<>();
        private final Members[] members;

        /** For each level, which paths lead to the container that is being read there. */
        private final boolean[][] leading;

        Copier(List<FieldPath> paths) {
            int depth = paths.stream().mapToInt(FieldPath::depth).max().orElseThrow();
            this.paths = paths;
            this.members = Stream.generate(Members::new).limit(depth).toArray(Members[]::new);
            this.leading = new boolean[depth + 1][paths.size()];
            Arrays.fill(leading[0], true);
        }

        @Override
        public void onRecord(FlowRecord record, Output out) {
            Fields fields = record.fields();
            byte opening = fields.json().array()[0];
            if (opening != '{' && opening != '[') {
                throw new RecordFault("NO_FIELDS", "The record is a single value, so it has no fields to keep.");
            }
            kept.clear();
            notes.clear();
            copy(fields, 0, 0, FieldPath.ROOT, FieldPath.ROOT, true);
            fields.exchangeJson(kept);
            kept.clear();
            fields.notes().clear();
            fields.notes().putAll(notes);
            out.emit(record);
        }

        /** Returns whether anything in the container is kept. The two paths are followed only if there are notes. */
        private boolean copy(Fields fields, int offset, int level, FieldPath from, FieldPath to, boolean isNoted) {
            byte[] json = fields.json().array();
            Members member = members[level].wrap(json, offset);
            int empty = kept.append(member.isObject() ? '{' : '[').length();
            boolean noted = isNoted && fields.hasNotes(from);
            int count = 0;
            for (int position = 0; member.next(); position++) {
                int shortest = narrow(json, member, position, level);
                boolean whole = shortest == level + 1;
                if (!whole && (shortest == Integer.MAX_VALUE || !member.isContainer())) {
                    continue;
                }
                FieldPath source = !noted ? from : member.isObject() ? from.child(member.key()) : from.child(position);
                FieldPath place = !noted ? to : member.isObject() ? to.child(member.key()) : to.child(count);
                int mark = kept.length();
                Trees.separate(kept, empty)
                        .append(json, member.start(), whole ? member.valueEnd() : member.valueStart());
                if (whole || copy(fields, member.valueStart(), level + 1, source, place, noted)) {
                    count++;
                } else {
                    kept.truncate(mark);
                }
                if (whole && noted) {
                    notes.putAll(fields.notesBelow(source, place));
                }
            }
            kept.append(member.isObject() ? '}' : ']');
            return count > 0;
        }

        /** Finds the paths that lead on into this member, and returns the depth of the shortest. */
        private int narrow(byte[] json, Members member, int position, int level) {
            int shortest = Integer.MAX_VALUE;
            for (int i = 0; i < paths.size(); i++) {
                leading[level + 1][i] =
                        leading[level][i] && paths.get(i).step(level).matches(json, member, position);
                shortest =
                        leading[level + 1][i] ? Math.min(shortest, paths.get(i).depth()) : shortest;
            }
            return shortest;
        }
    }
}
