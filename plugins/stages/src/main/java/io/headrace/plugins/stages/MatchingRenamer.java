package io.headrace.plugins.stages;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code matching} of a {@code rename} stage. For one thread. */
final class MatchingRenamer {
    /** Backslashes are left alone, unlike in {@link Matcher#replaceAll}, because paths use them. */
    private static final Pattern GROUP = Pattern.compile("\\$(\\d)");

    private record Move(FieldNode field, FieldNode moved, FieldPath to) {}

    private final Rename.Config config;
    private final Mover mover;
    private final Fields oldRow = new Fields();
    private final Set<Pattern> matched = new HashSet<>();

    MatchingRenamer(Rename.Config config, Mover mover) {
        this.config = config;
        this.mover = mover;
    }

    /** Checks one entry of the config. */
    static void check(Pattern regex, String replacement) {
        int groups = regex.matcher("").groupCount();
        if (GROUP.matcher(replacement).results().anyMatch(group -> Integer.parseInt(group.group(1)) > groups)) {
            throw new IllegalArgumentException(Names.quote(replacement) + " uses a group that "
                    + Names.quote(regex.pattern()) + " does not have. Put brackets around the part to keep.");
        }
    }

    void rename(FlowRecord record) {
        FieldTree tree = new FieldTree(record.fields());
        List<Move> moves = new ArrayList<>();
        matched.clear();
        addMoves(tree.root(), moves);
        for (Pattern regex : config.matching().keySet()) {
            if (!matched.contains(regex)) {
                config.onMissing().nothingMatches(regex);
            }
        }
        if (record.attributes().isChange()) {
            noteMoves(record, moves);
        }
        moves.forEach(move -> move.field().remove());
        moves.forEach(move -> mover.place(tree, move.moved(), move.field().path(), move.to()));
        tree.store();
    }

    /** The old row may have columns that the new one lacks, and a later mask must find those too. */
    private void noteMoves(FlowRecord change, List<Move> moves) {
        List<Move> all = new ArrayList<>(moves);
        if (change.attributes().before(oldRow)) {
            addMoves(new FieldTree(oldRow).root(), all);
        }
        Set<FieldPath> noted = new HashSet<>();
        for (Move move : all) {
            if (noted.add(move.field().path())) {
                change.noteRenaming(move.field().path(), move.to());
            }
        }
    }

    /** A field that moves takes the fields inside it along, so those are not matched. */
    private void addMoves(FieldNode parent, List<Move> moves) {
        for (FieldNode field : parent.children()) {
            FieldPath to = newPath(field);
            if (to == null || to.equals(field.path())) {
                addMoves(field, moves);
            } else {
                moves.add(new Move(field, field.copy(), to));
            }
        }
    }

    private @Nullable FieldPath newPath(FieldNode field) {
        String text = null;
        for (Map.Entry<Pattern, String> rule : config.matching().entrySet()) {
            Matcher match = rule.getKey().matcher(field.pathText());
            if (!match.matches()) {
                continue;
            }
            if (text != null) {
                throw new RecordFault(
                        "AMBIGUOUS_MATCH",
                        field.path() + " matches both " + rule.getKey()
                                + " and an earlier entry of matching. Narrow one of them, or use two stages.");
            }
            matched.add(rule.getKey());
            text = GROUP.matcher(rule.getValue())
                    .replaceAll(group -> Matcher.quoteReplacement(
                            requireNonNullElse(match.group(Integer.parseInt(group.group(1))), "")));
        }
        return text == null ? null : FieldTree.newPath(text, field);
    }
}
