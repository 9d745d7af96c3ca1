/** Not module com.acme.decoy {}: comments do not count. */
module com.acme.library {
  requires transitive dev.nestedvm;

  exports com.acme.library;
  exports com.acme.generated;
}
