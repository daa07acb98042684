package io.headrace.engine.value;

import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Edits or removes every field that a pattern such as {@code /items[*]/price} matches. The editor copies the record's JSON
 * once and makes all the edits on the way, so the cost is linear in the record however many fields match. Of duplicate
 * keys on the way to a match, only the last is kept. For one thread.
 */
public final class PatternEditor {
    private final FieldPath pattern;
    private final Level[] levels;
    private final Fields match = new Fields();
    private final TextBuffer result = new TextBuffer();
    private Fields record = match;
    private byte[] json = {};

    /** Everything before this offset in the record's JSON has been copied to the result, replaced or left out. */
    private int copied;

    /** The container that is being read at one step of the pattern. */
    private static final class Level {
        final Members member = new Members();
        final KeySet keys = new KeySet();
        int index;

        /** The current member's path, made only when a note or a message needs it. */
        @Nullable
        String path;
    }

    /** What happens to a field that matches. */
    @FunctionalInterface
    private interface MatchAction {
        /** Returns whether the field is to be removed. {@code isNoted} is false if no field near it has a note. */
        boolean apply(Members field, boolean isNoted);
    }

    /** {@code pattern} has at least one step. */
    public PatternEditor(FieldPath pattern) {
        this.pattern = pattern;
        this.levels = Stream.generate(Level::new).limit(pattern.depth()).toArray(Level[]::new);
    }

    /** Hands each match to {@code edit} as a record of its own, whose root is the matched field. */
    public void edit(Fields fields, Consumer<Fields> edit) {
        run(fields, (field, isNoted) -> {
            match.load().append(json, field.valueStart(), field.valueEnd());
            if (isNoted) {
                record.notes.copy(place(), match.notes, Notes.ROOT);
            }
            edit.accept(match);
            if (isNoted) {
                record.notes.drop(place());
            }
            if (!match.notes.isEmpty()) {
                match.notes.copy(Notes.ROOT, record.notes, place());
            }
            if (match.isEdited()) {
                leaveOut(field.valueStart(), field.valueEnd());
                result.append(match.json());
            }
            return false;
        });
    }

    /** Removes the matches for which the test is true. */
    public void removeIf(Fields fields, Predicate<Members> test) {
        run(fields, (field, isNoted) -> test.test(field));
    }

    /** The path of the field that is being edited. */
    public String place() {
        return pathAt(levels.length - 1);
    }

    private void run(Fields fields, MatchAction action) {
        record = fields;
        json = fields.json().array();
        copied = 0;
        try {
            walk(0, 0, !fields.notes.isEmpty(), action);
            if (copied > 0) {
                result.append(json, copied, fields.json().length());
                fields.exchangeJson(result);
            }
        } finally { // The memory of a huge record is let go now, not when the next record comes.
            json = result.clear().array();
            match.load();
            for (Level level : levels) {
                level.member.forget();
                level.keys.clear();
            }
        }
    }

    private void walk(int depth, int start, boolean isNoted, MatchAction action) {
        if (json[start] != '{' && json[start] != '[') {
            return;
        }
        Level level = levels[depth];
        FieldPath.Step step = pattern.step(depth);
        boolean hasDuplicates = json[start] == '{' && findDuplicates(level, step, start);
        Members member = level.member.wrap(json, start);
        int kept = 0;
        int previousEnd = start;
        for (level.index = 0; member.next(); level.index++) {
            level.path = null;
            if (kept == 0 && level.index > 0) {
                copied = member.start(); // The members before it are gone, and so must its comma be.
            }
            boolean matches = step.matches(json, member, level.index);
            boolean isShadowed = matches && hasDuplicates && level.keys.isReplaced(json, member.start());
            if (isShadowed || (matches && visit(depth, isNoted, action))) {
                leaveOut(kept == 0 ? member.start() : previousEnd, member.valueEnd());
            } else {
                if (isNoted && !member.isObject() && kept < level.index) {
                    record.notes.move(pathAt(depth), Notes.child(pathAt(depth - 1), "[" + kept + "]"));
                }
                kept++;
            }
            previousEnd = member.valueEnd();
        }
    }

    /** Returns whether the current member at this depth is to be removed. */
    private boolean visit(int depth, boolean parentIsNoted, MatchAction action) {
        Members member = levels[depth].member;
        boolean isNoted = parentIsNoted && record.notes.touch(pathAt(depth));
        if (depth < levels.length - 1) {
            walk(depth + 1, member.valueStart(), isNoted, action);
            return false;
        }
        boolean removes = action.apply(member, isNoted);
        if (removes && isNoted) {
            record.notes.drop(pathAt(depth));
        }
        return removes;
    }

    private boolean findDuplicates(Level level, FieldPath.Step step, int start) {
        boolean found = false;
        level.keys.clear();
        for (Members member = level.member.wrap(json, start); member.next(); ) {
            found |= step.matches(json, member, 0) && !level.keys.add(json, member.start());
        }
        return found;
    }

    private void leaveOut(int start, int end) {
        result.append(json, copied, start);
        copied = end;
    }

    private String pathAt(int depth) {
        if (depth < 0) {
            return Notes.ROOT;
        }
        Level level = levels[depth];
        if (level.path == null) {
            level.path = Notes.child(
                    pathAt(depth - 1),
                    level.member.isObject() ? FieldPath.stepTo(level.member.key()) : "[" + level.index + "]");
        }
        return level.path;
    }
}
