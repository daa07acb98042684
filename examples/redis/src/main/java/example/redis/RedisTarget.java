package example.redis;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Described;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.exceptions.JedisException;

/** Appends records to a Redis stream at least once, by committing the position after Redis has accepted them. */
public final class RedisTarget extends Described<RedisConfig> implements TargetType<RedisConfig> {
    public RedisTarget() {
        super("redis", RedisConfig.class, "Appends records to a Redis stream, with their attributes as fields.");
    }

    @Override
    public Target create(RedisConfig config, TargetContext context) {
        Jedis redis = config.client();
        List<Map<String, String>> batch = new ArrayList<>();
        return new Target() {
            @Override
            public @Nullable Progress stored() {
                return context.committed();
            }

            @Override
            public void write(FlowRecord record) {
                Map<String, String> entry = new LinkedHashMap<>(record.allAttributes());
                if (entry.put(RedisConfig.VALUE, record.fields().json().toString()) != null) {
                    throw new RecordFault("RESERVED_ATTRIBUTE", "The attribute 'value' is reserved. Rename it.");
                }
                batch.add(entry);
            }

            @Override
            public void commit(Progress through, boolean last) throws IOException {
                if (!batch.isEmpty()) {
                    send();
                }
                context.commit(through);
            }

            /** Sends the batch in one round trip. Getting a reply throws if Redis has refused that entry. */
            private void send() throws IOException {
                try (Pipeline pipeline = redis.pipelined()) {
                    List<Response<StreamEntryID>> replies = new ArrayList<>();
                    batch.forEach(entry -> replies.add(pipeline.xadd(config.key(), StreamEntryID.NEW_ENTRY, entry)));
                    pipeline.sync();
                    replies.forEach(Response::get);
                    batch.clear();
                } catch (JedisException e) {
                    throw config.failure(e);
                }
            }

            @Override
            public void close() {
                redis.close();
            }
        };
    }
}
