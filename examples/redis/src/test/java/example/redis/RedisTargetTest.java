package example.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Destination;
import io.headrace.testkit.Relay;
import io.headrace.testkit.TargetSuite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.StreamEntry;

class RedisTargetTest extends TargetSuite<RedisTargetTest.Stream> {
    @RegisterExtension
    static final RedisServer SERVER = new RedisServer();

    @Override
    protected Stream newDestination() throws IOException {
        return new Stream();
    }

    /** A new Redis stream for the target to write. */
    static final class Stream extends Destination {
        Stream() throws IOException {
            relay = new Relay(SERVER.port());
        }

        @Override
        public String keys() {
            return "type: redis, address: '" + address() + "', key: " + name;
        }

        @Override
        public boolean isExact() {
            return false;
        }

        @Override
        public List<String> values() {
            return entries().stream().map(fields -> fields.get("value")).toList();
        }

        @Override
        public void assertColoured() {
            assertThat(entries()).hasSize(1);
            assertThat(entries().get(0)).containsEntry("colour.of-it", "blå");
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry("value", "reserved");
        }

        private List<Map<String, String>> entries() {
            try (Jedis redis = SERVER.client()) {
                return redis.xrange(name, "-", "+").stream()
                        .map(StreamEntry::getFields)
                        .toList();
            }
        }
    }
}
