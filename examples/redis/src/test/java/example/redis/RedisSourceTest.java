package example.redis;

import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import io.headrace.testkit.SourceSuite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;

class RedisSourceTest extends SourceSuite<RedisSourceTest.Stream> {
    @RegisterExtension
    static final RedisServer SERVER = new RedisServer();

    @Override
    protected Stream newOrigin() throws IOException {
        return new Stream();
    }

    /** A new Redis stream for the source to read. */
    static final class Stream extends Origin {
        Stream() throws IOException {
            relay = new Relay(SERVER.port());
        }

        @Override
        public String keys() {
            return "type: redis, address: '" + address() + "', key: " + name;
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public void send(List<String> bodies) {
            try (Jedis redis = SERVER.client()) {
                bodies.forEach(body -> redis.xadd(name, StreamEntryID.NEW_ENTRY, Map.of("value", body)));
            }
        }

        @Override
        public Map<String, String> attributes() {
            return Map.of("redis.id", "\\d+-\\d+");
        }
    }
}
