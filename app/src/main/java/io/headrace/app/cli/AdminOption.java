package io.headrace.app.cli;

import io.headrace.app.client.ServerEndpoint;
import io.headrace.server.AdminFile;
import io.headrace.server.config.ServerConfig;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Finds the server that a command is meant for. */
final class AdminOption {
    @Option(
            names = {"--admin", "--url"},
            paramLabel = "ADDR",
            description =
                    "The admin listener. Default: that of the server that has the data folder, or 127.0.0.1:8421.")
    private @Nullable ServerEndpoint admin;

    @Mixin
    private AccessOptions access;

    boolean isGiven() {
        return admin != null;
    }

    ServerEndpoint find(Supplier<ServerConfig> config) throws IOException {
        if (admin != null) {
            return admin.with(access.credentials());
        }
        ServerConfig loaded = config.get();
        AdminFile running = AdminFile.read(loaded.data()).orElse(null);
        return running == null
                ? ServerEndpoint.local(loaded.admin().listen(), loaded.admin().tls() != null)
                        .with(access.credentials())
                : ServerEndpoint.local(
                                running.address(), !running.certificates().isEmpty())
                        .with(access.credentials(running));
    }
}
