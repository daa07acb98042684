package io.headrace.compare;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** A {@link StateJob} on Kafka Streams and its RocksDB stores, exactly once. It rests while its folder has the file {@link #PAUSE}. */
public final class StateStreamsApp {
    static final String ID = "state";
    static final String INPUT = "in";
    static final String TABLE = "users";
    static final String OUTPUT = "out";
    static final String PAUSE = "pause";
    private static final String SEEN = "seen";

    private StateStreamsApp() {}

    /** Takes the broker's address and the job. */
    public static void main(String[] args) {
        StreamsBuilder builder = new StreamsBuilder();
        Consumed<String, String> texts = Consumed.with(Serdes.String(), Serdes.String());
        KStream<String, String> input = builder.stream(INPUT, texts);
        KStream<String, String> output = switch (StateJob.valueOf(args[1])) {
            case DEDUPE -> {
                builder.addStateStore(Stores.keyValueStoreBuilder(
                        Stores.persistentKeyValueStore(SEEN), Serdes.String(), Serdes.Long()));
                yield input.processValues(FirstOfKey::new, SEEN);
            }
            case COUNT ->
                input.groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofSeconds(10)))
                        .count(Materialized.with(Serdes.String(), Serdes.Long()))
                        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                        .toStream()
                        .map((window, count) -> KeyValue.pair(
                                window.key(), StateJob.counted(window.window().start(), window.key(), count)));
            case JOIN -> input.leftJoin(builder.table(TABLE, texts), StateJob::joined);
        };
        output.to(OUTPUT, Produced.with(Serdes.String(), Serdes.String()));
        KafkaStreams streams = StreamsApp.start(builder, ID, args[0]);
        while (true) {
            if (Files.exists(Path.of(PAUSE)) != streams.isPaused()) {
                if (streams.isPaused()) {
                    streams.resume();
                } else {
                    streams.pause();
                }
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(5));
        }
    }

    /** It never removes an expired key, which Headrace does. */
    private static final class FirstOfKey extends ContextualFixedKeyProcessor<String, String, String> {
        private @Nullable KeyValueStore<String, Long> seen;

        @Override
        public void process(FixedKeyRecord<String, String> record) {
            seen = seen == null ? context().getStateStore(SEEN) : seen;
            Long since = seen.get(record.key());
            if (since == null
                    || record.timestamp() - since >= Duration.ofHours(1).toMillis()) {
                seen.put(record.key(), record.timestamp());
                context().forward(record);
            }
        }
    }
}
