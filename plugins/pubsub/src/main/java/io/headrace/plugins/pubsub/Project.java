package io.headrace.plugins.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StubSettings;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.kit.IoErrors;
import io.headrace.kit.config.Address;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** How to reach a project's Pub/Sub. */
public record Project(
        @Setting(doc = "The project's id.") String project,

        @Setting(
                doc = "A service account's key file. Left out, it uses the application default credentials.",
                optional = true)
        @Nullable
        Path credentials,

        @Setting(doc = "A regional endpoint, as host:port.", optional = true) @Nullable
        Address endpoint,

        @Setting(doc = "An emulator's host:port, which is reached without TLS or credentials.", optional = true)
        @Nullable
        Address emulator)
        implements Inlined {
    public Project {
        if (emulator != null && (endpoint != null || credentials != null)) {
            throw new IllegalArgumentException("emulator replaces endpoint and credentials. Remove it, or them.");
        }
    }

    static void requireName(String key, String name) {
        if (!name.matches("(?!goog)[A-Za-z][\\w.~+%-]{2,254}")) {
            throw new IllegalArgumentException(key + ": " + Names.quote(name)
                    + " is not a name in Pub/Sub. Give only the part after the last slash, of 3 or more characters.");
        }
    }

    String path(String kind, String name) {
        return "projects/" + project + "/" + kind + "/" + name;
    }

    Remote remote(String path) {
        return new Remote("Pub/Sub's " + path + " at " + address(), Project::explain);
    }

    /** A key file that cannot be used is an {@link IllegalArgumentException}. */
    @Nullable
    GoogleCredentials readKey() {
        if (credentials == null) {
            return null;
        }
        try (InputStream in = Utf8Input.of(Files.newInputStream(credentials), UTF_8)) {
            return ServiceAccountCredentials.fromStream(in)
                    .createScoped(PublisherStubSettings.getDefaultServiceScopes());
        } catch (FileSystemException e) {
            throw new IllegalArgumentException("credentials: " + IoErrors.describe(e), e);
        } catch (IOException | RuntimeException e) { // The library's message is left out, since it may quote the key.
            throw new IllegalArgumentException(
                    "credentials: " + credentials + " is not a service account's key. Download one as JSON.");
        }
    }

    void configure(StubSettings.Builder<?, ?> settings) throws IOException {
        InstantiatingGrpcChannelProvider.Builder channels = InstantiatingGrpcChannelProvider.newBuilder()
                .setEndpoint(address())
                .setMaxInboundMessageSize(Integer.MAX_VALUE)
                .setMaxInboundMetadataSize(4 << 20);
        settings.setEndpoint(address());
        GoogleCredentials key = readKey();
        if (emulator != null) {
            channels.setChannelConfigurator(channel -> channel.usePlaintext());
            settings.setCredentialsProvider(NoCredentialsProvider.create());
        } else if (key != null) {
            settings.setCredentialsProvider(FixedCredentialsProvider.create(key));
        }
        settings.setTransportChannelProvider(channels.build());
    }

    private String address() {
        return emulator != null
                ? emulator.toString()
                : endpoint != null ? endpoint.toString() : PublisherStubSettings.getDefaultEndpoint();
    }

    private static @Nullable String explain(Throwable failure) {
        if (String.valueOf(failure.getMessage()).contains("default credentials")) {
            return "there are no application default credentials. Set credentials.";
        }
        return !(failure instanceof ApiException refusal)
                ? null
                : switch (refusal.getStatusCode().getCode()) {
                    case NOT_FOUND -> "it does not exist. Create it, or check project and its name.";
                    case UNAUTHENTICATED -> "it refused the login. Check credentials.";
                    case PERMISSION_DENIED -> "the account may not use it. Grant it the Subscriber or Publisher role.";
                    case DEADLINE_EXCEEDED -> Remote.SILENT;
                    case RESOURCE_EXHAUSTED -> "a quota is used up. Wait, or raise it.";
                    default -> null;
                };
    }
}
