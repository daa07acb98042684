package io.headrace.plugins.formats.changes;

import io.headrace.engine.record.ChangeHeader;
import io.headrace.kit.record.OracleAttributes;
import io.headrace.kit.record.TableAttributes;

/** Gives a change from Oracle its {@link OracleAttributes}. */
final class Oracle {
    static final String PREFIX = OracleAttributes.PREFIX;

    private Oracle() {}

    /** Sets those that follow from the change's table and headers. */
    static void describe(Change change) {
        OracleAttributes.ofChange(
                change.operation,
                change.attributes.getOrDefault(TableAttributes.SCHEMA, ""),
                change.attributes.getOrDefault(TableAttributes.TABLE, ""),
                change.headers.getOrDefault(ChangeHeader.Q_H_USER, ""),
                change.headers.get(ChangeHeader.Q_H_TIMESTAMP),
                change::attribute);
    }
}
