package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import java.time.DateTimeException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Replaces fields by their digests, and so too the copies of them that a change record carries. For one thread. */
final class InPlaceHasher implements Stage {
    private final Hash.Config config;
    private final FieldDigest digest;
    private final MaskedCopies copies = new MaskedCopies();
    private final Value value = new Value();

    InPlaceHasher(Hash.Config config, FieldDigest digest) {
        this.config = config;
        this.digest = digest;
    }

    @Override
    public void onRecord(FlowRecord record, Output out) {
        FieldTree tree = new FieldTree(record.fields());
        Collection<FieldNode> chosen = Hash.chosen(config, tree);
        boolean isChange = copies.mayBeIn(record);
        if (isChange) {
            hashCopies(record, chosen);
        }
        for (FieldNode field : chosen) {
            field.set(value.set(digest.of(field.value(value), field.type())));
            if (isChange && field.path().depth() <= 1) {
                field.setAttribute(TableAttributes.MASKED, "true");
            }
        }
        tree.store();
        out.emit(record);
    }

    private void hashCopies(FlowRecord change, Collection<FieldNode> chosen) {
        Map<FieldPath, FieldNode> columns = new HashMap<>();
        chosen.forEach(field -> change.formerPaths(field.path()).forEach(path -> columns.putIfAbsent(path, field)));
        Set<FieldPath> patterns = new HashSet<>();
        config.fields().forEach(pattern -> patterns.addAll(change.formerPaths(pattern)));
        copies.hide(change, copy -> hashCopy(copy, patterns, columns));
    }

    private void hashCopy(Fields copy, Set<FieldPath> patterns, Map<FieldPath, FieldNode> columns) {
        FieldTree tree = new FieldTree(copy);
        for (FieldNode field : patterns.isEmpty() ? tree.leaves() : tree.matching(patterns)) {
            if (Hash.isHashable(field)) {
                field.set(value.set(digestAs(
                        field, columns.getOrDefault(field.path(), field).type())));
            }
        }
        tree.store();
    }

    /** A copy has lost its column's type, which it needs for equal values to get equal digests. */
    private String digestAs(FieldNode copy, FieldType type) {
        try {
            type.restore(copy.value(value));
            return digest.of(value, type);
        } catch (RecordFault | ArithmeticException | IllegalArgumentException | DateTimeException unfit) {
            return digest.of(copy.value(value), copy.type());
        }
    }
}
