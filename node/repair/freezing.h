#pragma once

#include "node/api/routes.h"
#include "node/snapshot/archivist.h"

namespace crosscheck::node {

/// The BackupOperator service: a running node's half of a backup.
void add_backup(Routes& routes, const Home& home, Store& store, Archivist& archivist);

}  // namespace crosscheck::node
