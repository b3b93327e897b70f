(** The x86-64 instructions that the Jasmin code uses, under Jasmin's names, and those of AVX-512,
    whose operands stand in the order of their C intrinsics.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Integers.

Inductive instruction :=
| BSWAP_32 | BSWAP_64 | lower_half | MOVEMASK_32u8 | MOVV_64 | POPCNT_64 | set0_128 | set0_256
| SHA256MSG1 | SHA256MSG2 | SHA256RNDS2 | VEXTRACTI128 | VINSERTI128 | VPACKSS_16u16 | VPADD_16u16
| VPADD_4u32 | VPADD_4u64 | VPADD_8u32 | VPALIGNR_128 | VPANDN_128 | VPANDN_256 | VPAND_128
| VPAND_256 | VPBLEND_16u16 | VPBLEND_8u32 | VPBROADCAST_16u16 | VPBROADCAST_2u128
| VPBROADCAST_4u64 | VPBROADCAST_8u32 | VPCMPEQ_16u16 | VPCMPEQ_4u64 | VPCMPGT_16u16 | VPERM2I128
| VPERMQ | VPEXTR_64 | VPMADDWD_256 | VPMAXS_16u16 | VPMINU_16u16 | VPMOVZX_8u8_8u32
| VPMULHRS_16u16 | VPMULHU_16u16 | VPMULH_16u16 | VPMULL_16u16 | VPOR_128 | VPOR_256 | VPSHUFB_128
| VPSHUFB_256 | VPSHUFD_128 | VPSIGN_16u16 | VPSLLV_4u64 | VPSLL_16u16 | VPSLL_4u64 | VPSLL_8u32
| VPSRA_16u16 | VPSRL_16u16 | VPSRL_4u64 | VPSRL_8u32 | VPSUB_16u16 | VPUNPCKH_2u64 | VPUNPCKH_4u64
| VPUNPCKH_8u32 | VPUNPCKL_2u64 | VPUNPCKL_32u8 | VPUNPCKL_4u64 | VPUNPCKL_8u32 | VPXOR_128
| VPXOR_256 | VSHUFPS_256
| VPADD_32u16 | VPAND_512 | VPBLENDMQ_512 | VPBROADCAST_32u16 | VPBROADCAST_8u64 | VPCMPLTU_32u16
| VPCOMPRESSW_512 | VPDPWSSD_512 | VPERMB_512 | VPERMT2D_512 | VPERMT2W_512 | VPMINU_32u16
| VPMULHRS_32u16 | VPMULH_32u16 | VPMULL_32u16 | VPMULTISHIFTQB_512 | VPROL_8u64 | VPSLLV_16u32
| VPSUB_32u16 | VPTERNLOG_512 | VPXOR_512.

Definition lane (bits v i : Z) : Z := low_bits bits (Z.shiftr v (bits * i)).
Definition short (v i : Z) : Z := signed_bits 16 (lane 16 v i).

(** Each of these three keeps the low bits of what [f] gives. *)
Definition vector (bits : Z) (lanes : nat) (f : Z -> Z) : Z :=
  from_digits bits (map (fun i => f (Z.of_nat i)) (seq 0 lanes)).

Definition each_lane (bits : Z) (lanes : nat) (f : Z -> Z) (a : Z) : Z :=
  from_digits bits (map f (digits bits lanes a)).

Definition lanewise (bits : Z) (lanes : nat) (f : Z -> Z -> Z) (a b : Z) : Z :=
  let pairs := combine (digits bits lanes a) (digits bits lanes b) in
  from_digits bits (map (fun pair => f (fst pair) (snd pair)) pairs).

Definition on_shorts (f : Z -> Z -> Z) : Z -> Z -> Z :=
  lanewise 16 16 (fun x y => f (signed_bits 16 x) (signed_bits 16 y)).

Definition by_halves : (Z -> Z -> Z) -> Z -> Z -> Z := lanewise 128 2.

(** A shift count is unsigned, and any from 64 up shifts everything out. *)
Definition count (z : Z) : Z := Z.min 64 (low_bits 64 z).

Definition pack_signed (a b : Z) : Z :=
  let saturate x := Z.max (-128) (Z.min 127 (signed_bits 16 x)) in
  from_digits 8 (map saturate (digits 16 8 a ++ digits 16 8 b)).

Definition shuffle_bytes (a : Z) : Z -> Z :=
  each_lane 8 16 (fun i => if Z.testbit i 7 then 0 else lane 8 a (low_bits 4 i)).

Definition interleave (bits : Z) (lanes : nat) (first a b : Z) : Z :=
  vector bits lanes (fun i => lane bits (if Z.even i then a else b) (first + i / 2)).

Definition choose_half (a b choice : Z) : Z :=
  if Z.testbit choice 3 then 0
  else lane 128 (if Z.testbit choice 1 then b else a) (low_bits 1 choice).

(** Each lane of [indices] picks one of the first [choices] lanes of [table]. *)
Definition permuted (bits : Z) (lanes : nat) (choices table indices : Z) : Z :=
  each_lane bits lanes (fun i => lane bits table (i mod choices)) indices.

(** The 16-bit lanes whose bits are set in the mask, in order, and then zeros. *)
Definition compressed (mask a : Z) : Z :=
  from_digits 16 (map (lane 16 a) (filter (Z.testbit mask) (map Z.of_nat (seq 0 32)))).

(** Each byte of [offsets] picks the eight bits of [word] from there on, around its end. *)
Definition bytes_at (offsets word : Z) : Z :=
  each_lane 8 8 (fun i => Z.shiftr (from_digits 64 [word; word]) (i mod 64)) offsets.

(** Bits x, y and z of the operands give bit 4x + 2y + z of the table. *)
Definition ternary_logic (a b c table : Z) : Z :=
  let choose x one zero := Z.lor (Z.land x one) (Z.ldiff zero x) in
  let row i := if Z.testbit table i then Z.ones 512 else 0 in
  let by_c i := choose c (row (i + 1)) (row i) in
  choose a (choose b (by_c 6) (by_c 4)) (choose b (by_c 2) (by_c 0)).

(** SHA-NI, in the terms of FIPS 180-4, section 4.1.2. *)
Section Sha256.
  Let word := lane 32.
  Let right x n := rotate_left 32 x (32 - n).
  Let xor3 x y z := Z.lxor (Z.lxor x y) z.
  Let sigma0 x := xor3 (right x 7) (right x 18) (Z.shiftr x 3).
  Let sigma1 x := xor3 (right x 17) (right x 19) (Z.shiftr x 10).

  (** One round on the halves ABEF and CDGH, which each have their first word highest. *)
  Definition one_round (state : Z * Z) (w_plus_k : Z) : Z * Z :=
    let '(abef, cdgh) := state in
    let '(a, b, e, f) := (word abef 3, word abef 2, word abef 1, word abef 0) in
    let '(c, d, g, h) := (word cdgh 3, word cdgh 2, word cdgh 1, word cdgh 0) in
    let choice := Z.lxor (Z.land e f) (Z.ldiff g e) in
    let majority := xor3 (Z.land a b) (Z.land a c) (Z.land b c) in
    let t1 := h + xor3 (right e 6) (right e 11) (right e 25) + choice + w_plus_k in
    let t2 := xor3 (right a 2) (right a 13) (right a 22) + majority in
    (from_digits 32 [e; d + t1; a; t1 + t2], from_digits 32 [g; f; c; b]).

  Definition two_rounds (cdgh abef words : Z) : Z :=
    fst (fold_left one_round (digits 32 2 words) (abef, cdgh)).

  Definition message_1 (a b : Z) : Z :=
    vector 32 4 (fun i => word a i + sigma0 (word (from_digits 128 [a; b]) (i + 1))).

  Definition message_2 (a b : Z) : Z :=
    let next i earlier := low_bits 32 (word a i + sigma1 earlier) in
    let '(w16, w17) := (next 0 (word b 2), next 1 (word b 3)) in
    from_digits 32 [w16; w17; next 2 w16; next 3 w17].
End Sha256.

Definition compute (i : instruction) (operands : list Z) : Z :=
  let '(a, b, c) := (nth 0 operands 0, nth 1 operands 0, nth 2 operands 0) in
  match i with
  | VPAND_128 | VPAND_256 | VPAND_512 => Z.land a b
  | VPANDN_128 | VPANDN_256 => Z.ldiff b a
  | VPOR_128 | VPOR_256 => Z.lor a b
  | VPXOR_128 | VPXOR_256 | VPXOR_512 => Z.lxor a b
  | set0_128 | set0_256 => 0
  | BSWAP_32 => from_digits 8 (rev (digits 8 4 a))
  | BSWAP_64 => from_digits 8 (rev (digits 8 8 a))
  | POPCNT_64 => fold_right Z.add 0 (digits 1 64 a)
  | MOVV_64 => low_bits 64 a
  | VPEXTR_64 => lane 64 a (low_bits 1 b)
  | lower_half => low_bits 128 a
  | VEXTRACTI128 => lane 128 a (low_bits 1 b)
  | VINSERTI128 => vector 128 2 (fun i => if i =? low_bits 1 c then b else lane 128 a i)
  | VPBROADCAST_16u16 => vector 16 16 (fun _ => a)
  | VPBROADCAST_8u32 => vector 32 8 (fun _ => a)
  | VPBROADCAST_4u64 => vector 64 4 (fun _ => a)
  | VPBROADCAST_2u128 => vector 128 2 (fun _ => a)
  | VPMOVZX_8u8_8u32 => from_digits 32 (digits 8 8 a)
  | MOVEMASK_32u8 => from_digits 1 (map (fun byte => Z.shiftr byte 7) (digits 8 32 a))
  | VPADD_16u16 => lanewise 16 16 Z.add a b
  | VPADD_4u32 => lanewise 32 4 Z.add a b
  | VPADD_8u32 => lanewise 32 8 Z.add a b
  | VPADD_4u64 => lanewise 64 4 Z.add a b
  | VPSUB_16u16 => lanewise 16 16 Z.sub a b
  | VPMULL_16u16 => lanewise 16 16 Z.mul a b
  | VPMULHU_16u16 => lanewise 16 16 (fun x y => Z.shiftr (x * y) 16) a b
  | VPMULH_16u16 => on_shorts (fun x y => Z.shiftr (x * y) 16) a b
  | VPMULHRS_16u16 => on_shorts (fun x y => Z.shiftr (x * y + 16384) 15) a b
  | VPMADDWD_256 =>
      lanewise 32 8 (fun x y => short x 0 * short y 0 + short x 1 * short y 1) a b
  | VPSIGN_16u16 => on_shorts (fun x y => Z.sgn y * x) a b
  | VPMINU_16u16 => lanewise 16 16 Z.min a b
  | VPMAXS_16u16 => on_shorts Z.max a b
  | VPCMPEQ_16u16 => lanewise 16 16 (fun x y => - Z.b2z (x =? y)) a b
  | VPCMPEQ_4u64 => lanewise 64 4 (fun x y => - Z.b2z (x =? y)) a b
  | VPCMPGT_16u16 => on_shorts (fun x y => - Z.b2z (y <? x)) a b
  | VPSLL_16u16 => each_lane 16 16 (fun x => Z.shiftl x (count b)) a
  | VPSLL_8u32 => each_lane 32 8 (fun x => Z.shiftl x (count b)) a
  | VPSLL_4u64 => each_lane 64 4 (fun x => Z.shiftl x (count b)) a
  | VPSRL_16u16 => each_lane 16 16 (fun x => Z.shiftr x (count b)) a
  | VPSRL_8u32 => each_lane 32 8 (fun x => Z.shiftr x (count b)) a
  | VPSRL_4u64 => each_lane 64 4 (fun x => Z.shiftr x (count b)) a
  | VPSRA_16u16 => each_lane 16 16 (fun x => Z.shiftr (signed_bits 16 x) (count b)) a
  | VPSLLV_4u64 => lanewise 64 4 (fun x y => Z.shiftl x (count y)) a b
  | VPACKSS_16u16 => by_halves pack_signed a b
  | VPSHUFB_128 => shuffle_bytes a b
  | VPSHUFB_256 => by_halves shuffle_bytes a b
  | VPUNPCKL_32u8 => by_halves (interleave 8 16 0) a b
  | VPUNPCKL_8u32 => by_halves (interleave 32 4 0) a b
  | VPUNPCKH_8u32 => by_halves (interleave 32 4 2) a b
  | VPUNPCKL_2u64 => interleave 64 2 0 a b
  | VPUNPCKH_2u64 => interleave 64 2 1 a b
  | VPUNPCKL_4u64 => by_halves (interleave 64 2 0) a b
  | VPUNPCKH_4u64 => by_halves (interleave 64 2 1) a b
  | VPBLEND_16u16 => vector 16 16 (fun i => lane 16 (if Z.testbit c (i mod 8) then b else a) i)
  | VPBLEND_8u32 => vector 32 8 (fun i => lane 32 (if Z.testbit c i then b else a) i)
  | VPSHUFD_128 => vector 32 4 (fun i => lane 32 a (lane 2 b i))
  | VPERMQ => vector 64 4 (fun i => lane 64 a (lane 2 b i))
  | VSHUFPS_256 =>
      by_halves (fun x y => vector 32 4 (fun i => lane 32 (if i <? 2 then x else y) (lane 2 c i)))
                a b
  | VPERM2I128 => vector 128 2 (fun i => choose_half a b (lane 4 c i))
  | VPALIGNR_128 => low_bits 128 (Z.shiftr (from_digits 128 [b; a]) (8 * c))
  | SHA256RNDS2 => two_rounds a b c
  | SHA256MSG1 => message_1 a b
  | SHA256MSG2 => message_2 a b
  | VPTERNLOG_512 => ternary_logic a b c (nth 3 operands 0)
  | VPBROADCAST_32u16 => vector 16 32 (fun _ => a)
  | VPBROADCAST_8u64 => vector 64 8 (fun _ => a)
  | VPADD_32u16 => lanewise 16 32 Z.add a b
  | VPSUB_32u16 => lanewise 16 32 Z.sub a b
  | VPMULL_32u16 => lanewise 16 32 Z.mul a b
  | VPMULH_32u16 => lanewise 16 32 (fun x y => Z.shiftr (short x 0 * short y 0) 16) a b
  | VPMULHRS_32u16 => lanewise 16 32 (fun x y => Z.shiftr (short x 0 * short y 0 + 16384) 15) a b
  | VPDPWSSD_512 =>
      let products x y := short x 0 * short y 0 + short x 1 * short y 1 in
      lanewise 32 16 Z.add a (lanewise 32 16 products b c)
  | VPMINU_32u16 => lanewise 16 32 Z.min a b
  | VPCMPLTU_32u16 => vector 1 32 (fun i => Z.b2z (lane 16 a i <? lane 16 b i))
  | VPROL_8u64 => each_lane 64 8 (fun x => rotate_left 64 x (b mod 64)) a
  | VPSLLV_16u32 => lanewise 32 16 (fun x y => Z.shiftl x (count y)) a b
  | VPBLENDMQ_512 => vector 64 8 (fun i => lane 64 (if Z.testbit a i then c else b) i)
  | VPCOMPRESSW_512 => compressed a b
  | VPERMB_512 => permuted 8 64 64 b a
  | VPERMT2W_512 => permuted 16 32 64 (from_digits 512 [a; c]) b
  | VPERMT2D_512 => permuted 32 16 32 (from_digits 512 [a; c]) b
  | VPMULTISHIFTQB_512 => lanewise 64 8 bytes_at a b
  end.
