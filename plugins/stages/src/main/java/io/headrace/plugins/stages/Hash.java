package io.headrace.plugins.stages;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.AttributeName;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Value;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Computes the digests that StreamSets' Field Hasher does. */
public final class Hash extends BuiltIn<Hash.Config> {
    /** The values of {@code algorithm}. */
    public enum Algorithm {
        MD5("MD5"),
        SHA1("SHA-1"),
        SHA256("SHA-256"),
        SHA512("SHA-512");

        final String javaName;

        Algorithm(String javaName) {
            this.javaName = javaName;
        }
    }

    /** The config of a {@code hash} stage. */
    public record Config(
            @Setting(doc = "Paths or patterns of the fields to hash. Left out, every field of the record is hashed.")
            List<FieldPath> fields,

            @Setting(doc = "The hash function.", fallback = "sha256")
            Algorithm algorithm,

            @Setting(
                    doc =
                            "The path for one digest of all the fields. Without into and attribute, each field is replaced by its own digest.",
                    optional = true)
            @Nullable
            FieldPath into,

            @Setting(doc = "The attribute for one digest of all the fields.", optional = true) @Nullable
            AttributeName attribute,

            @Setting(doc = "One character that is hashed after each value.", optional = true) @Nullable
            String separator,

            @Setting(
                    doc = "What happens to a record in which a listed field is missing, null, a map or a list.",
                    fallback = "pass")
            OnMissing onMissing) {
        public Config {
            if (into != null) {
                into.requireSingle();
            }
            if (separator != null && separator.length() != 1) {
                throw new IllegalArgumentException(
                        "separator is not one character. Write one, such as \"|\" or \"\\0\", or leave the key out.");
            }
        }
    }

    public Hash() {
        super("hash", Config.class, "Replaces fields by their digests, or adds one digest of several fields.");
    }

    @Override
    public Stage create(Config config, Route route) {
        FieldDigest digest = new FieldDigest(config.algorithm(), config.separator());
        if (config.into() == null && config.attribute() == null) {
            return new InPlaceHasher(config, digest);
        }
        Value result = new Value();
        return (record, out) -> {
            Collection<FieldNode> fields = chosen(config, new FieldTree(record.fields()));
            if (!fields.isEmpty()) {
                result.set(digest.ofAll(fields));
                if (config.into() != null) {
                    record.fields().set(config.into(), result);
                }
                if (config.attribute() != null) {
                    record.attributes().set(config.attribute(), result);
                }
            }
            out.emit(record);
        };
    }

    /**
     * The fields to hash, each once. StreamSets takes them in the order of a hash table of their paths, which it fills
     * from another such table that also has the missing fields. Both are repeated here, since the digest depends on it.
     */
    static Collection<FieldNode> chosen(Config config, FieldTree tree) {
        Map<String, FieldNode> chosen = new HashMap<>();
        if (config.fields().isEmpty()) {
            tree.all(Hash::isHashable).forEach(field -> chosen.put(field.pathText(), field));
            return chosen.values();
        }
        Map<String, @Nullable FieldNode> listed = new HashMap<>();
        for (FieldPath pattern : config.fields()) {
            List<FieldNode> matches = tree.matching(pattern);
            matches.forEach(field -> listed.put(field.pathText(), field));
            if (matches.isEmpty() && !pattern.isPattern()) {
                config.onMissing().nothingMatches(pattern);
                listed.put(pattern.toString(), null);
            }
        }
        listed.forEach((path, field) -> {
            if (field != null && isHashable(field)) {
                chosen.put(path, field);
            } else if (field != null && config.onMissing() == OnMissing.ERROR) {
                throw new RecordFault(
                        "NOT_HASHABLE",
                        field.path()
                                + " is null, a map or a list. List fields that hold a value, or set onMissing: pass.");
            }
        });
        return chosen.values();
    }

    static boolean isHashable(FieldNode field) {
        return !field.isContainer() && !field.isNull();
    }
}
