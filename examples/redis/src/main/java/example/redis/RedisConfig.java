package example.redis;

import io.headrace.engine.config.Setting;
import java.io.IOException;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;

/** The config keys of both the source and the target. */
public record RedisConfig(
        @Setting(doc = "The Redis server, as host:port.") String address,
        @Setting(doc = "The key of the Redis stream.") String key) {
    /** The field of a stream entry that holds the record's JSON. */
    static final String VALUE = "value";

    public RedisConfig {
        if (!address.matches(".+:[1-9]\\d{0,4}") || HostAndPort.from(address).getPort() > 65535) {
            throw new IllegalArgumentException("Write the address as host:port, such as localhost:6379.");
        }
    }

    /** Creates a client that connects on first use, and waits at most five seconds for a connection or a reply. */
    Jedis client() {
        var timeouts = DefaultJedisClientConfig.builder().timeoutMillis(5000).build();
        return new Jedis(new DefaultJedisSocketFactory(HostAndPort.from(address), timeouts));
    }

    /** Describes a failure for {@code headrace status}, with the address, the cause and the fix. */
    IOException failure(JedisException cause) {
        String fix = cause instanceof JedisConnectionException
                ? "Check the address, and that Redis is running."
                : "Check that the key holds a stream, and that Redis allows the command.";
        String message = "Cannot use the key '%s' of Redis at %s (%s). %s";
        return new IOException(message.formatted(key, address, cause.getMessage(), fix), cause);
    }
}
