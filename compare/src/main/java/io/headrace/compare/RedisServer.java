package io.headrace.compare;

import io.headrace.kit.config.Address;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Redis server of the comparison's own. */
record RedisServer(ServerProcess program, Address address, double startSeconds) implements Closeable {
    /** Snapshots and log rewrites are off when it syncs: they would only slow it down in mid-run. Otherwise it has its defaults. */
    static RedisServer start(Path folder, boolean syncs) throws IOException {
        Address address = ServerProcess.freeAddress();
        List<String> command =
                new ArrayList<>(List.of("redis-server", "--bind", address.host(), "--port", "" + address.port()));
        if (syncs) {
            command.addAll(List.of(
                    "--save",
                    "",
                    "--appendonly",
                    "yes",
                    "--appendfsync",
                    "always",
                    "--auto-aof-rewrite-percentage",
                    "0"));
        }
        ServerProcess program = new ServerProcess(folder, command);
        return new RedisServer(program, address, program.await("Ready to accept"));
    }

    @Override
    public void close() {
        program.close();
    }
}
