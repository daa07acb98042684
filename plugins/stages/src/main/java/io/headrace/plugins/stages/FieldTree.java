package io.headrace.plugins.stages;

import io.headrace.engine.HeapShare;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One record's fields as nodes, for a stage that moves many fields or reads a field's neighbours. Each such edit would
 * cost {@link Fields} a pass over the record, whereas the tree is written once, by {@link #store}. The record must not be
 * edited in any other way while its tree is in use.
 */
final class FieldTree {
    /** An estimate of the heap that a node takes with its key, its entry in a map and its path. */
    private static final int NODE_BYTES = 250;

    /** StreamSets' code for a field that cannot be set, which {@link Fields#set} gives too. */
    private static final String UNSETTABLE = "EXPR_04";

    final Value scratch = new Value();
    final TextBuffer buffer = new TextBuffer();

    /** False only if no node has a type or an attribute. */
    boolean hasNotes;

    private final Fields fields;
    private final int recordBytes;
    private final FieldNode root;
    private long heapBytes;

    FieldTree(Fields fields) {
        this.fields = fields;
        this.recordBytes = fields.json().length();
        this.hasNotes = !fields.notes().isEmpty();
        this.root = FieldNode.root(this, fields);
    }

    /** Parses a new path that was computed for a field. */
    static FieldPath newPath(String text, FieldNode field) {
        try {
            return FieldPath.parse(text).requireSingle();
        } catch (IllegalArgumentException e) {
            throw new RecordFault("BAD_PATH", "Cannot move " + field.path() + ". " + e.getMessage());
        }
    }

    FieldNode root() {
        return root;
    }

    /** The field at a path that is not a pattern, or null. */
    @Nullable
    FieldNode find(FieldPath path) {
        FieldNode node = root;
        for (int level = 0; node != null && level < path.depth(); level++) {
            node = child(node, path.step(level));
        }
        return node;
    }

    /** The fields that a path or pattern matches, in the record's order. */
    List<FieldNode> matching(FieldPath pattern) {
        List<FieldNode> found = new ArrayList<>();
        addMatches(root, pattern, 0, found);
        return found;
    }

    /** The fields that any of these match, each once. */
    Set<FieldNode> matching(Collection<FieldPath> patterns) {
        Set<FieldNode> found = new LinkedHashSet<>();
        patterns.forEach(pattern -> addMatches(root, pattern, 0, found));
        return found;
    }

    /** Every field that passes the test, in the record's order, with a map or list after the fields in it. */
    List<FieldNode> all(Predicate<FieldNode> test) {
        List<FieldNode> found = new ArrayList<>();
        addAll(root, test, found);
        return found;
    }

    /** Every field that is neither a map nor a list. */
    List<FieldNode> leaves() {
        return all(field -> !field.isContainer());
    }

    /** The field at a path. If it is missing, it is made as a null, with the parents that are missing or null. */
    FieldNode make(FieldPath path) {
        FieldNode node = root;
        for (int level = 0; level < path.depth(); level++) {
            FieldPath.Step step = path.step(level);
            FieldNode child = child(node, step);
            if (child == null) {
                child = FieldNode.blank(this);
                if (!attach(node, step, child)) {
                    throw new RecordFault(
                            UNSETTABLE,
                            "Cannot set " + Names.quote(path.toString()) + ": what should hold " + step + " is not "
                                    + (step.key() != null ? "a map" : "a list that reaches that index")
                                    + ". Set that field first, or guard the stage with 'when'.");
                }
            }
            node = child;
        }
        return node;
    }

    /** Writes the edits, if there are any, to the record. The tree cannot be used afterwards. */
    void store() {
        if (root.isEdited()) {
            root.writeJson(buffer.clear());
            fields.load();
            fields.exchangeJson(buffer);
            if (hasNotes) {
                root.writeNotes(fields, FieldPath.ROOT);
            }
        }
    }

    /** Sets a field of another record to a node's value, type and attributes. */
    void copy(FieldNode node, Fields other, FieldPath place) {
        node.writeJson(buffer.clear());
        other.setJson(place, buffer);
        other.notes().remove(place.toString());
        if (hasNotes) {
            node.writeNotes(other, place);
        }
    }

    void countNode() {
        countBytes(NODE_BYTES);
    }

    void countBytes(int bytes) {
        heapBytes += bytes;
        HeapShare.require(heapBytes, "The fields that the stage visits");
    }

    /** Copies share their nodes, so the JSON can grow far more than the tree has. */
    void requireRoom(TextBuffer written) {
        HeapShare.require((long) written.length() - recordBytes, "The fields that the stage adds");
    }

    private static boolean attach(FieldNode parent, FieldPath.Step step, FieldNode child) {
        String key = step.key();
        if (key == null) {
            return (parent.isNull() ? parent.setEmptyList() : parent).isList() && parent.put(step.index(), child);
        }
        if (!(parent.isNull() ? parent.setEmptyMap() : parent).isMap()) {
            return false;
        }
        parent.put(key, child);
        return true;
    }

    private static @Nullable FieldNode child(FieldNode parent, FieldPath.Step step) {
        String key = step.key();
        return key == null ? parent.element(step.index()) : parent.member(key);
    }

    private static void addMatches(FieldNode node, FieldPath pattern, int level, Collection<FieldNode> found) {
        if (level == pattern.depth()) {
            found.add(node);
            return;
        }
        FieldPath.Step step = pattern.step(level);
        if (!step.isWildcard()) {
            FieldNode child = child(node, step);
            if (child != null) {
                addMatches(child, pattern, level + 1, found);
            }
        } else if (step.key() == null ? node.isList() : node.isMap()) {
            node.children().forEach(child -> addMatches(child, pattern, level + 1, found));
        }
    }

    private static void addAll(FieldNode node, Predicate<FieldNode> test, List<FieldNode> found) {
        for (FieldNode child : node.children()) {
            addAll(child, test, found);
        }
        if (test.test(node)) {
            found.add(node);
        }
    }
}
