// A network as either XML dialect describes it: nodes with ports, and links between the ports.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/sadg/notation.hpp"
#include "model/network/prdg.hpp"

namespace kpnc::sadg {

// One part of a domain. The file gives constraints and mappings on it as matrices, whose columns stand for
// the affine values listed here.
struct Piece {
  isl::set points;
  std::vector<isl::pw_aff> indices, controls, parameters;
};

struct Port {
  Location location;
  size_t node;
  bool is_input;
  std::vector<std::string> variables;  // Never empty.
  std::string type;
  std::vector<Piece> pieces;
};

struct LocalCopy {
  std::string from, to;
  isl::set points;
};

struct FileNode {
  std::string name;
  Location location;
  std::vector<std::string> indices;
  isl::set domain;
  isl::set calls;  // The iterations in which its function is called.
  std::vector<std::string> arguments;
  std::vector<LocalCopy> copies;
};

// Links of one name are one channel.
struct Link {
  std::string name;
  Location location;
  std::string writing_port, reading_port;
  Matrix mapping;
  Location mapping_location;
  bool lists_first_reads_only = false;
  std::optional<int64_t> size;
  std::string type;  // The type of its tokens, for ports that name none.
};

struct FileNetwork {
  Kernel kernel;
  std::vector<FileNode> nodes;
  std::map<std::string, Port> ports;
  std::vector<Link> links;
};

isl::set points_of(const std::vector<Piece>& pieces, size_t rank);

// The affine function of `rank` coordinates that a matrix row stands for. The entries from `first` on are the
// coefficients of `columns`, and the last is the constant.
isl::pw_aff row_value(const std::vector<int64_t>& row, size_t first, const std::vector<isl::pw_aff>& columns,
                      size_t rank);

// Joins the ports into channels. Throws UserError where the file contradicts itself.
Prdg join_ports(const FileNetwork& network);

}  // namespace kpnc::sadg
