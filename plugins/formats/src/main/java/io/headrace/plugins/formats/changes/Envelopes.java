package io.headrace.plugins.formats.changes;

import io.headrace.engine.format.Decoder;
import io.headrace.engine.record.Operation;
import io.headrace.kit.format.Envelope;
import io.headrace.kit.format.EnvelopeOptions;
import io.headrace.kit.format.EnvelopePlugin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds each envelope's dialect. */
public final class Envelopes implements EnvelopePlugin {
    @Override
    public Decoder unwrap(Decoder messages, EnvelopeOptions options) {
        return new Unwrapper(messages, options, dialect(options.envelope()));
    }

    private static Dialect dialect(@Nullable Envelope envelope) {
        if (envelope == null) {
            return row -> List.of(new Change(Operation.INSERT, row.row(), null));
        }
        return switch (envelope) {
            case DEBEZIUM -> Debezium::read;
            case MAXWELL -> Maxwell::read;
            case CANAL -> Canal::read;
            case WAL2JSON -> new Wal2Json();
            case DMS -> Dms::read;
            case GOLDENGATE -> GoldenGate::read;
            case REPLICATE -> Replicate::read;
            case SALESFORCE -> Salesforce::read;
            case HEADRACE -> Replayed::read;
        };
    }
}
