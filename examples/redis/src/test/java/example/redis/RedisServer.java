package example.redis;

import static org.awaitility.Awaitility.await;

import io.headrace.testkit.Needs;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import redis.clients.jedis.Jedis;

/** Runs a real Redis on a free loopback port for the tests of one class. It keeps nothing on disk. */
final class RedisServer implements BeforeAllCallback, AfterAllCallback {
    private static final String HOST = "127.0.0.1";

    private Process process;
    private int port;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        Needs.program("redis-server");
        port = Relay.freePort();
        process = new ProcessBuilder("redis-server", "--bind", HOST, "--port", String.valueOf(port), "--save", "")
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
        await("Redis on port " + port).ignoreExceptions().untilAsserted(() -> {
            try (Jedis redis = client()) {
                redis.ping();
            }
        });
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        if (process != null) {
            process.destroyForcibly().waitFor();
        }
    }

    int port() {
        return port;
    }

    /** Creates a client that bypasses the relay, and so works during an outage. */
    Jedis client() {
        return new Jedis(HOST, port);
    }
}
