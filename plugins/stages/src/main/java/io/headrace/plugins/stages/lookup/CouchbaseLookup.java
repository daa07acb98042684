package io.headrace.plugins.stages.lookup;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.kit.Libraries;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.lookup.CouchbaseOptions;
import io.headrace.kit.lookup.LookupBackend;
import io.headrace.kit.lookup.LookupTable;
import io.headrace.kit.remote.Authorities;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Gives the {@code lookup} stage its key {@code couchbase}, and loads the plugin of that name once a config uses the key. */
public final class CouchbaseLookup extends Described<CouchbaseLookup.Config>
        implements LookupBackend<CouchbaseLookup.Config> {
    /** This backend's key in the config of a {@code lookup} stage. */
    public record Config(
            @Setting(
                    doc =
                            "In place of stream: a Couchbase collection whose documents are the rows. It needs the plugin couchbase.",
                    optional = true)
            @Nullable
            CouchbaseOptions couchbase) {}

    private CouchbaseOptions.@Nullable Client client;

    public CouchbaseLookup() {
        super("couchbase", Config.class, "Finds documents by their key.");
    }

    @Override
    public void verifyKey(List<Expression> key) {
        if (key.size() != 1) {
            throw new IllegalArgumentException(
                    "key must be one expression, because a Couchbase document has one key. Join the parts, as in \"${record:value('/kind')}::${record:value('/id')}\".");
        }
    }

    @Override
    public void verify(Config config) {
        Authorities.read(requireNonNull(config.couchbase()).ca());
        client();
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return Optional.of(client().probe(requireNonNull(config.couchbase())));
    }

    @Override
    public LookupTable open(Config config, List<Expression> key, InstantSource clock) {
        return client().open(requireNonNull(config.couchbase()), key.get(0));
    }

    /** A program that embeds Headrace may have the plugin on its class path. */
    private synchronized CouchbaseOptions.Client client() {
        if (client == null) {
            ClassLoader own = CouchbaseLookup.class.getClassLoader();
            client = clientIn(own)
                    .or(() -> clientIn(Libraries.installed().load(name(), own)))
                    .orElseThrow(
                            () -> new IllegalArgumentException(
                                    "the plugin couchbase is incomplete. Delete its folder, and run 'headrace plugin add couchbase'."));
        }
        return client;
    }

    private static Optional<CouchbaseOptions.Client> clientIn(ClassLoader loader) {
        return ServiceLoader.load(CouchbaseOptions.Client.class, loader).findFirst();
    }
}
