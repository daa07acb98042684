package io.headrace.plugins.azure;

import io.headrace.rig.Landed;
import io.headrace.rig.StoreTargetSuite;

class BlobTargetTest extends StoreTargetSuite {
    @Override
    protected Landed newDestination() throws Exception {
        return new Landed(new AzuriteContainer());
    }
}
