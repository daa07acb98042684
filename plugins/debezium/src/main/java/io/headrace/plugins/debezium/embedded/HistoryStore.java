package io.headrace.plugins.debezium.embedded;

import static java.util.Objects.requireNonNull;

import io.debezium.document.DocumentReader;
import io.debezium.document.DocumentWriter;
import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.SchemaHistoryException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Debezium's way to a source's {@link History}. Debezium creates it by name, so a property says whose it is. */
public final class HistoryStore extends AbstractSchemaHistory {
    static final String PROPERTY = CONFIGURATION_FIELD_PREFIX_STRING + "headrace.run";

    /** The history of each running engine, by the value of {@link #PROPERTY}. */
    static final Map<String, History> RUNNING = new ConcurrentHashMap<>();

    @Override
    protected void storeRecord(HistoryRecord record) {
        try {
            history()
                    .offer(
                            record.document().getString(HistoryRecord.Fields.DDL_STATEMENTS),
                            DocumentWriter.defaultWriter().write(record.document()));
        } catch (IOException e) {
            throw new SchemaHistoryException(e);
        }
    }

    @Override
    protected void recoverRecords(Consumer<HistoryRecord> records) {
        try {
            for (String entry : history().atStart) {
                records.accept(new HistoryRecord(DocumentReader.defaultReader().read(entry)));
            }
        } catch (IOException e) {
            throw new SchemaHistoryException(e);
        }
    }

    @Override
    public boolean exists() {
        return !history().atStart.isEmpty();
    }

    @Override
    public boolean storageExists() {
        return true;
    }

    private History history() {
        return requireNonNull(RUNNING.get(config.getString(PROPERTY)), "The source has stopped.");
    }
}
