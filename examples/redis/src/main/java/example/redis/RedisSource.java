package example.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.config.Described;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.XReadParams;
import redis.clients.jedis.resps.StreamEntryBinary;

/** Reads a Redis stream exactly once, by committing the id of the last entry together with the records. */
public final class RedisSource extends Described<RedisConfig> implements PollingType<RedisConfig> {
    /** Stands in for a missing value. It is not JSON, so the entry becomes an error record. */
    private static final byte[] NO_VALUE = "The entry has no field named value.".getBytes(UTF_8);

    public RedisSource() {
        super("redis", RedisConfig.class, "Reads the entries of a Redis stream.");
    }

    @Override
    public Source create(RedisConfig config, Inlet inlet) {
        Jedis redis = config.client();
        return new Source() {
            private boolean hasBacklog;

            @Override
            public boolean poll() throws IOException {
                // The position is of no use for another stream, so a changed key starts from the beginning.
                StoredDocument stored = inlet.position("stream");
                String last = stored != null && stored.text("key").equals(config.key()) ? stored.text("last") : "0-0";
                List<StreamEntryBinary> entries = readAfter(last);
                for (StreamEntryBinary entry : entries) {
                    last = entry.getID().toString();
                    byte[] json = entry.getFields().getOrDefault(RedisConfig.VALUE.getBytes(UTF_8), NO_VALUE);
                    inlet.addJson(inlet.id(), json, Map.of("redis.id", last), "entry " + last + " of " + config.key());
                    if (inlet.isFull()) {
                        break; // The next poll reads the rest again.
                    }
                }
                hasBacklog = !entries.isEmpty();
                if (hasBacklog) {
                    inlet.commit("stream", Map.of("key", config.key(), "last", last));
                }
                return hasBacklog;
            }

            /** Reads bytes rather than strings, because decoding would hide text that is not valid UTF-8. */
            private List<StreamEntryBinary> readAfter(String id) throws IOException {
                try {
                    var after = Map.of(config.key().getBytes(UTF_8), new StreamEntryID(id));
                    var streams = redis.xreadBinary(new XReadParams().count(500), after);
                    return streams == null || streams.isEmpty()
                            ? List.of()
                            : streams.get(0).getValue();
                } catch (JedisException e) {
                    throw config.failure(e);
                }
            }

            @Override
            public Duration pause() {
                return hasBacklog ? Duration.ZERO : Source.super.pause();
            }

            @Override
            public void close() {
                redis.close();
            }
        };
    }
}
