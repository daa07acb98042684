package io.headrace.plugins.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Struct;

/**
 * Debezium's engine with nothing of Headrace's, for the benchmark, which loads it beside a connector's jars. It gives each
 * batch's new rows to a receiver, until that returns false.
 */
public final class BareEngine implements BiConsumer<Properties, Predicate<List<Object[]>>> {
    @Override
    public void accept(Properties properties, Predicate<List<Object[]>> receiver) {
        DebeziumEngine.create(Connect.class)
                .using(properties)
                .notifying((events, committer) -> {
                    List<Object[]> rows = new ArrayList<>();
                    for (var event : events) {
                        if (event.value().value() instanceof Struct value
                                && value.schema().field("after") != null) {
                            Struct row = value.getStruct("after");
                            rows.add(
                                    row.schema().fields().stream().map(row::get).toArray());
                        }
                    }
                    boolean wantsMore = receiver.test(rows);
                    committer.markProcessed(events.get(events.size() - 1));
                    committer.markBatchFinished();
                    if (!wantsMore) {
                        throw new StopEngineException("All rows have come.");
                    }
                })
                .build()
                .run();
    }
}
